#!/bin/sh
# Initialises the cluster, and makes Recall's database and user. Safe to repeat.
set -eu

case $DATABASE_PASSWORD in *[!A-Za-z0-9_-]*)
    echo "DATABASE_PASSWORD goes in a URL, so it may hold only letters, digits, - and _." >&2
    exit 1
esac
case $LICENCE_KEY in *[!A-Za-z0-9+/=_-]*)
    echo "COCKROACH_LICENCE_KEY is not a licence key." >&2
    exit 1
esac
licence=
[ -z "$LICENCE_KEY" ] || licence="SET CLUSTER SETTING enterprise.license = '$LICENCE_KEY';"

attempts=0
until said=$(cockroach init --certs-dir=/certs --host=roach1 2>&1); do
    case $said in *"already been initialized"*) break ;; esac
    attempts=$((attempts + 1))
    if [ "$attempts" -ge 30 ]; then
        echo "The cluster could not be initialised: $said" >&2
        exit 1
    fi
    sleep 2
done

# On standard input, which other processes cannot read. The user is an admin, as those that ccloud makes are.
cockroach sql --certs-dir=/certs --host=roach1 <<SQL
CREATE DATABASE IF NOT EXISTS recall;
CREATE USER IF NOT EXISTS recall;
ALTER USER recall WITH PASSWORD '$DATABASE_PASSWORD';
GRANT admin TO recall;
$licence
SQL
