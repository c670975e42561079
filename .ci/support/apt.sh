# Installs Debian's packages, which takes root or sudo.

apt_get() {
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet -o DPkg::Lock::Timeout=600 "$@"
}

# Calls apt only if one of them is missing.
install_packages() {
    if [ "$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ]; then
        apt_get update
        apt_get install --yes --no-install-recommends "$@"
    fi
}
