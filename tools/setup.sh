# shellcheck shell=bash
# The install and build steps that the project's scripts share. Source this file: it stops the
# script at the first failure and moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# install_packages NAME...: installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "${0##*/}: this system has no apt, so nothing is installed for you. If the next step" \
      "fails, install your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      fail "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing ${missing[*]}"
  "${apt[@]}" update || echo "${0##*/}: apt-get update failed; using the lists at hand" >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "apt could not install ${missing[*]}. Debian 12 has them all;" \
      "on another system, add a source for those that apt names above."
}

install_build_packages() {
  install_packages g++ cmake ninja-build ccache llvm-19-dev libxml2-dev doctest-dev \
    libcli11-dev libyaml-cpp-dev libfmt-dev libxxhash-dev nlohmann-json3-dev zlib1g-dev python3 pkgconf \
    libopenmpi-dev openmpi-bin libeigen3-dev libboost-dev libhdf5-dev python3-matplotlib python3-h5py \
    python3-dev python3-numpy python3-scipy pybind11-dev libdlpack-dev python3-pytest python3-mpi4py
}

# configure FOLDER [CMAKE OPTION...]
configure() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}"
}

# build FOLDER [TARGET]: one job a core, unless CMAKE_BUILD_PARALLEL_LEVEL says otherwise.
build() {
  cmake --build "$1" --target "${2:-all}" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
