// Gauge fields in the NERSC archive format. All calls are collective.
#pragma once

#include <latjit/dsl/names.h>
#include <latjit/qdp/binary_io.h>
#include <latjit/qdp/xml.h>

#include <string>

namespace QDP {

/// A NERSC header. A new one has the default lattice and today's date.
struct ArchivGauge_t {
  ArchivGauge_t();

  latjit::multi1d<int> nrow;
  latjit::multi1d<int> boundary{1, 1, 1, 1};  ///< 1 is periodic and -1 antiperiodic.
  latjit::Real w_plaq;
  latjit::Real link;
  std::size_t mat_size = 12;   ///< Reals stored for a link: 12 or 18.
  std::size_t float_size = 4;  ///< Bytes of a real: 4 or 8.
  n_uint32_t checksum = 0;
  int sequence_number = 1;
  std::string ensemble_id = "unnamed";
  std::string ensemble_label = "NERSC archive";
  std::string creator = "latjit";
  std::string creator_hardware = "unknown";
  std::string creation_date;
  std::string archive_date;
};

/// Members that the XML leaves out keep their values.
void read(XMLReader& xml, const std::string& xpath, ArchivGauge_t& header);
void write(XMLWriter& xml, const std::string& tag, const ArchivGauge_t& header);

/// Verifies the checksum, plaquette and link trace, and gives the last two as measured.
void readArchiv(ArchivGauge_t& header, latjit::GaugeField& u, const std::string& path);
/// The header becomes a document with the root <NERSC>.
void readArchiv(XMLReader& header, latjit::GaugeField& u, const std::string& path);
void readArchiv(latjit::GaugeField& u, const std::string& path);

/// Sets the header's lattice, plaquette, link trace and checksum from `u`.
void writeArchiv(ArchivGauge_t& header, const latjit::GaugeField& u, const std::string& path);
void writeArchiv(const XMLBufferWriter& header, const latjit::GaugeField& u,
                 const std::string& path);
void writeArchiv(const latjit::GaugeField& u, const std::string& path);

/// The same for links in single precision.
template <class Header>
void readArchiv(Header& header, latjit::GaugeFieldF& u, const std::string& path) {
  latjit::GaugeField links;
  readArchiv(header, links, path);
  u.resize(links.size());
  for (int mu = 0; mu < u.size(); ++mu) u[mu] = links[mu];
}
inline void readArchiv(latjit::GaugeFieldF& u, const std::string& path) {
  ArchivGauge_t ignored;
  readArchiv(ignored, u, path);
}
template <class Header>
void writeArchiv(Header&& header, const latjit::GaugeFieldF& u, const std::string& path) {
  latjit::GaugeField links(u.size());
  for (int mu = 0; mu < u.size(); ++mu) links[mu] = u[mu];
  writeArchiv(header, links, path);
}
inline void writeArchiv(const latjit::GaugeFieldF& u, const std::string& path) {
  writeArchiv(ArchivGauge_t(), u, path);
}

}  // namespace QDP
