"""A Debian root that has only Python, to stand in for a fresh machine or a base image."""

import subprocess

CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def minimal_root(folder):
    packages = "--include=python3,python3-venv,ca-certificates"
    subprocess.run(
        ["debootstrap", "--variant=minbase", packages, "bookworm", folder], check=True, stdout=subprocess.DEVNULL
    )
    return folder
