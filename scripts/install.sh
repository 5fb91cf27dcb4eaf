# shellcheck shell=bash
# Functions that install what the scripts need and this machine lacks.

# Installs Debian packages. Without apt, it names them and lets the build say what is missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is no Debian or Ubuntu system. Make sure that it has the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || true # One unreachable source need not matter.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# What include(GpuSharding) needs to build its programs.
install_build_tools() {
  local packages=(nlohmann-json3-dev libcli11-dev libutfcpp-dev)
  command -v cmake >/dev/null || packages+=(cmake)
  command -v c++ >/dev/null || packages+=(g++)
  command -v make >/dev/null || packages+=(make)
  install_packages "${packages[@]}"
}

# conda_prefix <name> <package>...: prints a folder that holds these conda-forge packages.
conda_prefix() {
  local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/gpu-sharding-dev/$1" manager
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    if ! manager=$(type -P micromamba || type -P mamba || type -P conda); then
      echo "Cannot install $* from conda-forge: install micromamba, mamba or conda." >&2
      return 1
    fi
    echo "Installing $*" >&2
    rm -rf "$prefix"
    "$manager" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix"
}
