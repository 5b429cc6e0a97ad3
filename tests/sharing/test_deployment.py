"""The systemd unit and the nginx site of docs/server.md."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import pytest
from mocks import certificate

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")


def documented(language):
    page = (Path(__file__).parents[2] / "docs/server.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "paretune.service"
    unit.write_text(documented("ini").replace("ExecStart=paretune", f'ExecStart="{os.environ["PARETUNE"]}"'))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and "paretune.service" not in done.stderr, done.stderr


@pytest.fixture
def front(tmp_path, new_server):
    server = new_server("--invited", "--rate", 2)
    certificate_file, key_file = certificate(tmp_path, "IP:127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site = documented("nginx")
    for old, new in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8737": server.url,
        "/etc/ssl/certs/tune.pem": certificate_file,
        "/etc/ssl/private/tune.key": key_file,
    }.items():
        assert old in site
        site = site.replace(old, str(new))
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} {site} }}"
    (tmp_path / "nginx.conf").write_text(main)
    with subprocess.Popen([NGINX, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]) as nginx:
        while not (tmp_path / "pid").exists():
            assert nginx.poll() is None
            time.sleep(0.01)
        yield SimpleNamespace(url=f"https://127.0.0.1:{port}", server=server, certificate=certificate_file)
        nginx.terminate()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_users_sync_through_nginx_and_cannot_dodge_the_rate_limit(front, author, reader):
    ids = author.measure(500)
    trust = ["--ca-file", front.certificate]
    author.sync("push", front, *trust, "--invitation", front.server.administer("--invite", "a")["invitation"])
    reader.sync("pull", front, *trust)
    assert reader.ids() == sorted(ids)

    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=front.certificate))
    browser = urllib.request.build_opener(tls, urllib.request.ProxyHandler({}))
    assert len(browser.open(f"{front.url}/api/v1/results.csv?program=blur").readlines()) == 501
    with pytest.raises(urllib.error.HTTPError, match="429"):
        for n in range(200):
            browser.open(urllib.request.Request(f"{front.url}/", headers={"X-Forwarded-For": f"192.0.2.{n}"}))
