// The `chroma` program, on one gauge field or on an ensemble.
#include <latjit/chroma/run.h>
#include <latjit/detail/job_scope.h>
#include <latjit/ranks.h>

#include <ostream>

#include "ensemble/ensemble.h"
#include "ensemble/input_template.h"

void latjit::runChroma(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings) {
  using namespace detail::chroma;
  const detail::JobScope scope;
  if (!files.configs.empty()) return runEnsemble(files, progress, warnings);
  Warnings found;
  MeasuringJob job(InputTemplate(files).alone(), found, JobFiles::Folders::Required);
  found.flush(warnings);
  if (!files.checkOnly) return job.run({progress, warnings});
  if (Ranks::primary()) progress << files.input << " is valid\n" << job.memory();
}
