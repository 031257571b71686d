// Chroma ignores the elements that nothing reads, and its inputs are full of them. Here each is
// harmless, or a fault that would drop part of the input, or unknown.
#include <fmt/format.h>
#include <latjit/io/suggestion.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>

#include "job.h"

namespace latjit::detail::chroma {
namespace {

/// Elements that change the results, in the places and versions that read them. Some only Chroma
/// has.
constexpr std::string_view kDecisiveTags =
    "RNG Seed Generator Draws reunit InlineMeasurements Frequency xml_file trunc "
    "FermState FermionBC FermBC boundary phases_by_pi phases_dir SchrPhiMult loop_extent "
    "cG cF det_at_ends ZeroEnergy coarse_dirs "
    "OverMass N5 b5 c5 ApproximationType ApproxMin ApproxMax "
    "Mass Kappa m_q MultiMasses clovCoeff clovCoeffR clovCoeffT TwistedM H ShiftedMass epsilon "
    "Mu MuBar EpsilonBar NumofHasenTerms "
    "AnisoParam anisoP xi_0 nu xi_mom quarkSpinType nonRelProp RsdSlice "
    "GaugeState GaugeBC rho n_smear orthog_dir smear_in_this_dirP smear_dirs "
    "LinkSmearing link_smear_num link_smear_fact num_smear no_smear_dir BlkAccu BlkMax "
    "SmearingParam Smearing wvf_param wvfIntPar quark_smear_lastP quark_smear_firstP "
    "smear_dir smear_tr_size xi "
    "Displacement disp_length deriv_length displacement_length displacement_list "
    "t_srce t_source t_sources FixedDirs mom sink_mom mom_list mom2_min Projector DiquarkSpin "
    "beta beta_F beta_A coeff coeffs coeff_s coeff_t1 coeff_t2 c1 u0 u_s u_t omega "
    "no_temporal_2link "
    "num_pf num_flavors PrecAction SubIntegrator copyList lambda theta mu n_steps delta_tau_max";

/// These elements change nothing where the XPath condition holds. * stands for the decisive ones.
struct Harmless {
  std::string_view tags;
  std::string condition;
};

std::string isOff(std::string_view path) {
  return fmt::format("{}[. = 0 or translate(normalize-space(), 'FALSE', 'false') = 'false']", path);
}

std::string isNone(std::string_view group) {
  return fmt::format(
      "{}/*[self::DisplacementType or self::LinkSmearingType or self::wvf_kind or "
      "self::SpinInsertionType][normalize-space() = 'NONE']",
      group);
}

const std::vector<Harmless>& harmlessTags() {
  static const std::vector<Harmless> table{
      {"annotation version nrow numRetries obsvP parallel_io ParallelIO file_volfmt ApproxInfo",
       "true()"},
      {"MinCG RsdCGRestart MaxCGRestart numRestarts Delta Pipeline SilentFail DumpOnFail MaxShifts "
       "CheckShifts CudaRefinementPrecision CudaRefinementReconstruct GCRInnerParams "
       "InnerSolverParams",
       "ancestor::InvertParam"},
      {"*", "ancestor::CloverParams or ancestor::WilsonParams or ancestor::NEFParams"},
      {"* disp_dir deriv_dir gamma", isNone("..")},
      {"*", isNone(".")},
      {"qudaSmearingP checkP Verbose CudaPrecision CudaReconstruct AutotuneDslash", "../wvf_kind"},
      {"AnisoParam", isOff("anisoP")},
      {"t_dir xi_0 nu xi_mom", isOff("../anisoP")},
      {"j_decay t_start t_end", isOff("../trunc")},
      {"disp_dir", isOff("../disp_length")},
      {"deriv_dir", "../deriv_length"},
      {"clovCoeff clovCoeffR clovCoeffT TwistedM H disp_length n_smear nonRelProp reunit trunc",
       isOff("self::*")},
      {"clovCoeff clovCoeffR clovCoeffT",
       "contains(../FermAct, 'CLOVER') and (../AnisoParam or . = ../clovCoeff)"},
      {"quarkSpinType", "normalize-space() = 'FULL' and " + isOff("../nonRelProp")},
      {"u0 MaxNorm", "contains(../FermAct, 'CLOVER')"},
      {"u0 u_s u_t Frequency xi", ". = 1"},
      {"GaugeBC", "normalize-space(Name) = 'PERIODIC_GAUGEBC'"},
      {"GaugeState",
       "normalize-space(Name) = 'SIMPLE_GAUGE_STATE' and "
       "normalize-space(GaugeBC/Name) = 'PERIODIC_GAUGEBC'"},
      {"BlkAccu", ". = 0.00001"},
      {"BlkMax", ". = 100"},
      // Without smearing or a displacement the links are not used.
      {"LinkSmearing", "../SourceType or ../SinkType"},
      {"ChronologicalPredictor", "../num_flavors"},
      {"t_srce", "ancestor::PropSourceSmear"},
  };
  return table;
}

std::vector<std::string_view> tagsIn(std::string_view list) {
  std::vector<std::string_view> tags;
  for (const auto word : std::views::split(list, ' ')) tags.emplace_back(word.begin(), word.end());
  return tags;
}

bool isAmong(std::string_view tag, std::string_view tags) {
  return std::ranges::count(tagsIn(tags), tag) != 0;
}

/// These get only a warning. Chroma's published inputs have them, and it drops them too.
const std::vector<Harmless>& toleratedTags() {
  static const std::vector<Harmless> table{
      {"AnisoParam", "contains(../FermAct, 'PARWILSON')"},
      {"N5 OverMass", "normalize-space(../FermAct) = 'WILSON'"},
      {"lambda", "contains(../Name, 'LEAPFROG')"},
  };
  return table;
}

bool isListed(const XmlElement& element, const std::vector<Harmless>& table) {
  const std::string tag = element.name();
  const bool decisive = isAmong(tag, kDecisiveTags);
  return std::ranges::any_of(table, [&](const Harmless& rule) {
    return (isAmong(tag, rule.tags) || (decisive && isAmong("*", rule.tags))) &&
           !element.select("self::*[" + rule.condition + "]").empty();
  });
}

/// As in <noLinkSmearing>.
bool isSwitchedOff(const XmlElement& element) {
  const std::string tag = element.name();
  if (!tag.starts_with("no")) return false;
  return isAmong(tag.substr(2), kDecisiveTags) ||
         (std::isupper(static_cast<unsigned char>(tag[2])) != 0 && !element.children().empty());
}

/// Out of its place, a short name is taken for a slip only if just its case is wrong.
std::optional<std::string> intendedTag(const XmlElement& element) {
  constexpr std::size_t kShortName = 5;
  if (auto missed = element.intendedName()) return missed;
  const std::string tag = element.name();
  const auto closest = closestName(tag, tagsIn(kDecisiveTags));
  if (!closest) return {};
  std::string name(*closest);
  if (name.size() <= kShortName && strcasecmp(name.c_str(), tag.c_str()) != 0) return {};
  return name;
}

void refuseIfDropped(const XmlElement& element) {
  const std::string tag = element.name();
  if (isAmong(tag, kDecisiveTags)) {
    element.fail(fmt::format(
        "<{}> would change the results, but is not applied in this place, or with this type or "
        "version of its group; move it to where the manual has it, or remove it",
        tag));
  }
  if (const auto intended = intendedTag(element)) {
    element.fail(fmt::format("nothing reads <{}> (did you mean <{}>?); correct it, or remove it",
                             tag, *intended));
  }
  for (const XmlElement& inner : element.select("descendant::*")) {
    if (!isAmong(inner.name(), kDecisiveTags)) continue;
    element.fail(fmt::format(
        "nothing reads <{}>, so its <{}> would be dropped; correct the name, or remove the group",
        tag, inner.name()));
  }
}

}  // namespace

void checkUnread(const XmlElement& root, Warnings& warnings) {
  constexpr std::size_t kMostNames = 40, kMostLines = 4;
  std::map<std::string, std::vector<std::string>> linesByTag;
  for (const XmlElement& element : root.unread()) {
    if (isListed(element, harmlessTags()) || isSwitchedOff(element)) continue;
    if (!isListed(element, toleratedTags())) refuseIfDropped(element);
    std::vector<std::string>& lines = linesByTag[element.name()];
    if (lines.size() > kMostLines) continue;
    lines.push_back(lines.size() < kMostLines ? std::to_string(element.line()) : "...");
  }
  std::vector<std::string> entries;
  for (const auto& [tag, lines] : linesByTag) {
    entries.push_back(
        fmt::format("<{}> (line{} {})", tag, lines.size() > 1 ? "s" : "", fmt::join(lines, ", ")));
    if (entries.size() <= kMostNames) continue;
    entries.back() = "and more";
    break;
  }
  if (entries.empty()) return;
  warnings.add(fmt::format("{}: nothing reads these elements, so they have no effect: {}",
                           root.file(), fmt::join(entries, ", ")));
}

}  // namespace latjit::detail::chroma
