#include "lib/io/xml/encoding.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include "lib/io/input_file.h"
#include "lib/io/text.h"

namespace latjit::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

struct WideEncoding {
  const char* name;
  std::string_view byteOrderMark, openingBracket;
};

// UTF-32LE starts like UTF-16LE, so it comes first.
constexpr WideEncoding kWideEncodings[] = {{"UTF-32LE", "\xff\xfe\0\0"sv, "<\0\0\0"sv},
                                           {"UTF-32BE", "\0\0\xfe\xff"sv, "\0\0\0<"sv},
                                           {"UTF-16LE", "\xff\xfe"sv, "<\0"sv},
                                           {"UTF-16BE", "\xfe\xff"sv, "\0<"sv}};

std::string_view declaredEncoding(std::string_view bytes) {
  bytes = trim(bytes);
  if (!bytes.starts_with("<?xml")) return {};
  const std::string_view declaration = bytes.substr(0, bytes.find('>'));
  const std::size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == std::string_view::npos) return {};
  const std::string_view rest = declaration.substr(quote + 1);
  return rest.substr(0, rest.find(declaration[quote]));
}

bool isUtf8(std::string_view bytes) {
  while (!bytes.empty()) {
    if (!takeCharacter(bytes)) return false;
  }
  return true;
}

/// The encoding to convert from; empty if the bytes are UTF-8 already.
std::string findEncoding(std::string_view bytes) {
  for (const WideEncoding& wide : kWideEncodings) {
    if (bytes.starts_with(wide.byteOrderMark) || bytes.starts_with(wide.openingBracket)) {
      return wide.name;
    }
  }
  const bool ascii = std::all_of(bytes.begin(), bytes.end(), [](char c) { return !(c & 0x80); });
  if (ascii || bytes.starts_with(kByteOrderMark)) return {};
  const std::string_view declared = declaredEncoding(bytes);
  if (!declared.empty() && !lowerCase(declared).starts_with("utf")) return std::string(declared);
  return isUtf8(bytes) ? "" : "ISO-8859-1";
}

std::string toUtf8(std::string_view bytes, const std::string& encoding, const std::string& source) {
  std::string text(4 * bytes.size(), '\0');
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    failInFile(source + ":1", fmt::format("the encoding {} is unknown; save the file as UTF-8",
                                          excerpt(encoding)));
  }
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread != 0) {
    failInFile(fmt::format("{}:{}", source, 1 + std::count(text.begin(), text.end(), '\n')),
               fmt::format("these bytes are not valid {}; save the file as UTF-8", encoding));
  }
  return text;
}

}  // namespace

std::string decodeXmlText(std::string_view bytes, const std::string& source) {
  const std::string encoding = findEncoding(bytes);
  std::string text = encoding.empty() ? std::string(bytes) : toUtf8(bytes, encoding, source);
  std::size_t kept = 0;
  for (std::size_t i = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
       i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

}  // namespace latjit::detail
