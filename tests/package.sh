#!/usr/bin/env bash
# Installs the Debian package on this machine, delivers an event with it alone, and purges it.
# Usage: tests/package.sh FILE.deb
set -euo pipefail

if dpkg-query --status hookgate >/dev/null 2>&1 || [ -e /etc/hookgate ]; then
    echo "hookgate is installed here, and this test would remove it." >&2
    exit 1
fi
package=$(realpath "$1")
root=()
[ "$EUID" = 0 ] || root=(sudo)
scratch=$(mktemp -d)
cd "$scratch"

finish() {
    jobs -p | xargs -r kill
    wait
    "${root[@]}" dpkg --purge hookgate
    rm -rf "$scratch"
    [ ! -e /etc/hookgate ] && [ ! -e /usr/bin/hookgate ] || exit 1
}
trap finish EXIT

# Waits for a line of a log, and prints what follows the given words.
await() {
    for _ in $(seq 300); do
        grep -oP "$2\\K.*" "$1" && return
        sleep 0.1
    done
    cat "$1" >&2
    return 1
}

api() {
    curl -sS --fail-with-body -H "Authorization: Bearer $HOOKGATE_TOKEN" "$gateway/api/v1$1" -d "$2"
    echo
}

"${root[@]}" apt-get install -qq --no-install-recommends "$package"
systemd-analyze verify hookgate.service
systemd-analyze security --offline=yes --threshold=20 /lib/systemd/system/hookgate.service | tail -n 1
HOOKGATE_TOKEN=$("${root[@]}" sed -n 's/^HOOKGATE_TOKEN=//p' /etc/hookgate/environment)
export HOOKGATE_TOKEN

hookgate plugin new signer own
make -C signer-own check
files=(-c /etc/hookgate/hookgate.yaml -c /etc/hookgate/dev.yaml -c signer-own/plugin.yaml)
secret=$(openssl rand -hex 16)
/usr/bin/hookgate serve "${files[@]}" --set api.listen=127.0.0.1:0 --set queue.path=queue.db 2>serve.log &
/usr/bin/hookgate listen "${files[@]}" --listen 127.0.0.1:0 --secret "$secret" >listen.log &
gateway=$(await serve.log 'ready on ')
receiver=$(await listen.log 'listening on ')

api /app '{"name": "Shop", "uid": "shop", "webhookUrl": "'"$receiver"'", "secret": "'"$secret"'"}'
api /app/shop/msg '{"eventType": "charge.paid", "payload": {"amount": 10.50}}'
await listen.log '(?=200, signature verified)'
