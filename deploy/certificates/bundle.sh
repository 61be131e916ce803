#!/bin/sh
# Prints the authorities that the image trusts for its database: the .crt and .pem files beside this script, or the
# system's if there are none. CockroachDB Cloud's Basic and Standard clusters have publicly trusted certificates.
set -eu
cd "$(dirname "$0")"

found=
for file in *.crt *.pem; do
    [ -f "$file" ] || continue
    if grep -q 'PRIVATE KEY' "$file" || ! grep -q 'BEGIN CERTIFICATE' "$file"; then
        echo "$file must hold PEM certificates and no private key." >&2
        exit 1
    fi
    cat "$file"
    echo
    found=yes
done
[ -n "$found" ] || cat /etc/ssl/certs/ca-certificates.crt
