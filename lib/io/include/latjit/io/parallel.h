// Input and output for a job of several ranks. Every call is collective, and fails alike on all.
#pragma once

#include <latjit/geometry.h>
#include <latjit/io/gauge_file.h>
#include <latjit/io/xml_element.h>

namespace latjit {

/// XmlElement::readFile, with only the first rank opening the file.
XmlElement shareXmlFile(const std::string& path);
/// Likewise for readGaugeHeader.
GaugeHeader shareGaugeHeader(const std::string& path, const std::optional<GaugeDims>& lattice = {},
                             std::optional<int> colours = 3);

/// As readGaugeLinks, but gives only this rank's box. The checks cover the whole file.
GaugeLinks<double> readGaugeBox(const GaugeHeader& header, const Geometry& geometry);

/// The same in two steps. The first is not collective, so it may run on another thread. It reads
/// each stretch of sites by itself, which is slow if the ranks divide x.
GaugeDigest readOwnGaugeBox(const GaugeHeader& header, const Geometry& geometry,
                            std::array<double*, 4> links);
/// Returns what verifyGaugeDigest does.
std::optional<std::string> verifyGaugeBoxes(const GaugeHeader& header, const Geometry& geometry,
                                            const GaugeDigest& own);

/// The slices from `first` to `last` along a direction, which may run round the lattice's end.
struct SliceWindow {
  int direction, first, last;
};

/// How a gauge file is to be written.
struct GaugeForm {
  GaugeFormat format = GaugeFormat::Ildg;  ///< An ILDG file is SciDAC too.
  int precision = 64;
  int rows = 3;  ///< All of them, for any number of colours. NERSC may store 2.
  /// SciDAC's user records, each of which Chroma needs to be well formed.
  std::string fileXml = "<gauge><creator>latjit</creator></gauge>";
  std::string recordXml = "<gauge/>";
  /// Further lines of a NERSC header; the `date` of MILC and SZIN; ILDG's `lfn`.
  std::vector<std::pair<std::string, std::string>> metadata{};
  std::optional<SliceWindow> window{};  ///< SZIN may store only these, as a smaller lattice.
};

/// 32 for MILC and SZIN, 64 for openQCD, and both for the others.
std::vector<int> storablePrecisions(GaugeFormat format);
/// Throws now the Error that writing would throw for a form that does not exist. Only ILDG and
/// SciDAC take other numbers of colours than three.
void checkGaugeForm(const std::string& path, const GaugeDims& lattice, const GaugeForm& form,
                    int colours = 3);

/// Whether Chroma can read such a line of `metadata`.
bool fitsNerscHeader(std::string_view key, std::string_view value);

/// For the headers of NERSC and openQCD.
struct GaugeMeans {
  double plaquette = 0;
  double linkTrace = 0;
  std::optional<int> openDirection{};
};

/// Writes the boxes of all ranks as one file, whole or not at all, and returns its header. Its
/// bytes do not depend on the grid.
GaugeHeader writeGaugeBox(const std::string& path, const Geometry& geometry,
                          const std::array<std::vector<double>, 4>& links, const GaugeForm& form,
                          const GaugeMeans& means, int colours = 3);
/// As ILDG.
void writeGaugeBox(const std::string& path, const Geometry& geometry,
                   const std::array<std::vector<double>, 4>& links, int precision);

}  // namespace latjit
