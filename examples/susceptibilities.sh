#!/bin/sh
# From nothing to susceptibilities on 8^3 x 4: generates 2+1 flavour HISQ configurations in the
# current folder, measures them, and draws the results. LATJIT names the program.
set -eu
latjit=${LATJIT:-latjit}

"$latjit" hmc -i "$(dirname "$0")/hisq_rhmc.ini.xml" -o rhmc.out.xml
"$latjit" thermo measure hisq_cfg_[3-9]0.lime hisq_cfg_100.lime -o b600 \
  --mass-light 0.0226 --mass-strange 0.113 --vectors 32 --tolerance 1e-5
"$latjit" thermo analyse b600 --beta 6.0 -o b600.json
"$latjit" plot b600.json -o b600.png
