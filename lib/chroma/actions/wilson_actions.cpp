// The actions of Wilson, clover and twisted quarks.
#include "fermion_action.h"

namespace latjit::detail::chroma {
namespace {

void readWilson(const XmlElement& action, ActionInput& input) {
  input.params.anisotropy = readAnisotropy(action).value_or(Anisotropy());
}

void readTwistedWilson(const XmlElement& action, ActionInput& input) {
  input.params.twistedMass = action.get<double>("H");
}

/// In the symmetric form, <TwistedM> is left to the monomials.
void readClover(const XmlElement& action, ActionInput& input) {
  WilsonParams& params = input.params;
  const std::optional<Anisotropy> anisotropy = readAnisotropy(action);
  params.anisotropy = anisotropy.value_or(Anisotropy());
  params.cloverSpatial = action.get<double>(anisotropy ? "clovCoeffR" : "clovCoeff");
  params.cloverTemporal = action.get<double>(anisotropy ? "clovCoeffT" : "clovCoeff");
  if (input.preconditioning == Preconditioning::EvenOdd)
    params.oddTwist = action.getOr("TwistedM", 0.0);
}

void readExponentialClover(const XmlElement& action, ActionInput& input) {
  readClover(action, input);
  input.params.cloverForm = CloverForm::Exponential;
}

void readTwistedClover(const XmlElement& action, ActionInput& input) {
  readClover(action, input);
  input.params.twistedMass = action.get<double>("Mu");
}

void readTwistedDoublet(const XmlElement& action, ActionInput& input) {
  readClover(action, input);
  input.params.twistedMass = action.get<double>("MuBar");
  input.params.splitting = action.get<double>("EpsilonBar");
}

}  // namespace

std::vector<ActionKind> wilsonActionKinds() {
  struct Family {
    std::string name;
    void (*readParams)(const XmlElement&, ActionInput&);
    bool hasSymmetricForm = true;
    QuarkField field = QuarkField::Dirac;
  };
  std::vector<ActionKind> kinds;
  for (const Family& family : std::vector<Family>{
           {"WILSON", readWilson, false},
           {"PARWILSON", readTwistedWilson, false},
           {"CLOVER", readClover},
           {"EXP_CLOVER", readExponentialClover},
           {"TWISTED_CLOVER", readTwistedClover},
           {"TWISTED_CLOVER_DOUBLET", readTwistedDoublet, true, QuarkField::Doublet},
       }) {
    const auto read = [readParams = family.readParams](const XmlElement& action,
                                                       ActionInput& input) {
      input.params.mass = readQuarkMass(action);
      readParams(action, input);
      input.fermions = blaming(action, [&] { return wilsonFermions(input.params); });
    };
    kinds.push_back({family.name, read, Preconditioning::EvenOdd, family.field});
    kinds.push_back({"UNPRECONDITIONED_" + family.name, read, Preconditioning::None, family.field});
    if (family.hasSymmetricForm)
      kinds.push_back(
          {"SEOPREC_" + family.name, read, Preconditioning::SymmetricEvenOdd, family.field});
  }
  return kinds;
}

}  // namespace latjit::detail::chroma
