#!/bin/sh
# Makes the cluster's certificates, once. Recall is given only the authority's own, so it cannot log in as root.
set -eu

certify() {
    cockroach cert "$@" --certs-dir=/certs --ca-key=/authority-key/ca.key --overwrite
}

if [ ! -f /authority/ca.crt ]; then
    certify create-ca --allow-ca-key-reuse
    certify create-node roach1 roach2 roach3 localhost 127.0.0.1
    certify create-client root
    install -m 644 /certs/ca.crt /authority/ca.crt # Last, so that an interrupted run starts again.
fi
