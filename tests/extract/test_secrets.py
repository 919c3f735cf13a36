"""Keys and passwords are recognised in the text that the readers give, and talk about them is not."""

import base64
import json
import random
import textwrap

import pytest

from searchmcp.extract import secrets
from searchmcp.extract.detect import detect
from searchmcp.extract.driver import items_of
from searchmcp.model import Block
from tests.extract.driving import pdf_of, source


def noise(size):
    return base64.b64encode(random.Random(size).randbytes(size)).decode()


def pem(label, size=1200, headers=""):
    return f"-----BEGIN {label}-----\n{headers}{textwrap.fill(noise(size), 64)}\n-----END {label}-----\n"


def reason(name, content):
    data = content if isinstance(content, bytes) else content.encode()
    file = source(name, data)
    items = items_of(file, detect(file))
    return secrets.by_content(name, [item.text for item in items if isinstance(item, Block)])


@pytest.mark.parametrize(
    "path",
    [
        *[
            "id_rsa",
            "home/ID_ED25519",
            ".env",
            "app/prod.env",
            ".env.local",
            "a.tgz/me/.ssh/config",
            ".gnupg/private-keys-v1.d/a.key",
        ],
        *["me/.aws/credentials", "vault.kdbx", "me.p12", "server.ppk", ".netrc", "profile/logins.json"],
        "Default/Login Data",
    ],
)
def test_names_that_are_withheld(path):
    assert secrets.by_name(path)


@pytest.mark.parametrize(
    "path",
    [
        "id_rsa.pub",
        "talk.key",
        "ca.pem",
        ".env.example",
        "sample.env",
        "env",
        "env/notes.txt",
        "ssh/guide.md",
        "credentials",
        "p12",
    ],
)
def test_names_that_are_read(path):
    assert not secrets.by_name(path)


KEEPASS = (
    "<KeePassFile><Meta><Generator>KeePass</Generator></Meta><Root><Entry>"
    "<String><Key>Password</Key><Value>tr0ub4dor</Value></String>"
    "<String><Key>UserName</Key><Value>ann</Value></String></Entry></Root></KeePassFile>"
)
LOGIN = {"uris": [{"uri": "https://bank.test"}], "username": "ann", "password": "correct horse"}
WITHHELD = {
    "server.pem": pem("CERTIFICATE") + pem("RSA PRIVATE KEY"),
    "ed25519.txt": pem("PRIVATE KEY", 48),
    "deploy": pem("OPENSSH PRIVATE KEY", 300),
    "locked.key": pem("EC PRIVATE KEY", 120, "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n"),
    "me.asc": pem("PGP PRIVATE KEY BLOCK", headers="Comment: Ann\n\n"),
    "account.json": json.dumps({"type": "service_account", "private_key": pem("PRIVATE KEY")}),
    "account.txt": json.dumps({"private_key": pem("PRIVATE KEY")}),
    "quoted.txt": "Here it is.\n" * 9000 + textwrap.indent(pem("PRIVATE KEY"), "> "),
    "printed.pdf": pdf_of(pem("PRIVATE KEY")),
    "putty.txt": f"PuTTY-User-Key-File-3: ssh-rsa\nPublic-Lines: 1\n{noise(48)}\nPrivate-Lines: 1\n{noise(45)}\n",
    "wg0.conf": f"[Interface]\nPrivateKey = {noise(32)}\n",
    "jwk.json": json.dumps({"kty": "EC", "d": "aB3-" * 11}),
    "settings.txt": "# live\nHOST=db\nexport DB_PASSWORD='swordfish'\n",
    "database": "DATABASE_URL=postgres://app:s3cr3tpw@db/app\n",
    "aws.txt": f"[default]\naws_access_key_id = AKIA\naws_secret_access_key = {noise(30)}7\n",
    "netrc.txt": "machine ftp.test\n  login ann\n  password tr0ub4dor\n",
    "git.txt": "https://ann:tr0ub4dor@git.test\n",
    "chrome.csv": "name,url,username,password,note\nbank,https://bank.test,ann,tr0ub4dor,\n",
    "titled.csv": "My logins,,\n,,\nAs of March,,\nWebsite,User,Password\nbank.test,ann,tr0ub4dor\n",
    "firefox.txt": '"url","username","password"\n"https://bank.test","ann","a,b c"\n',
    "bitwarden.csv": "folder;name;login_uri;login_username;login_password\n;note;;;\n;bank;;ann;tr0ub4dor\n",
    "bitwarden.json": json.dumps({"encrypted": False, "items": [{"login": LOGIN}]}, indent=2),
    "keepass.xml": KEEPASS,
}
READ = {
    "ca.pem": pem("CERTIFICATE") + pem("PUBLIC KEY"),
    "guide.md": "It starts with -----BEGIN PRIVATE KEY----- and a certificate so:\n" + pem("CERTIFICATE"),
    "cut.md": f"-----BEGIN RSA PRIVATE KEY-----\n{noise(48)}\n...\n-----END RSA PRIVATE KEY-----",
    "blanked.txt": f"-----BEGIN PRIVATE KEY-----\n{'X' * 64}\n{'X' * 64}\n-----END PRIVATE KEY-----",
    "policy.txt": "Password, username and URL policy\nA password, like a token, is secret.\nPASSWORD=hunter2 is bad.\n",
    "env.txt": "API_KEY=your-key-here\nDB_PASSWORD=changeme\nTOKEN=\nSECRET=${SECRET}\nPASSWORD_LENGTH=twelve\n",
    "de.properties": "login.user=Benutzer\nlogin.password=Passwort\n",
    "de.json": json.dumps({"username": "Benutzer", "password": "Passwort", "url": "Adresse"}),
    "template.csv": "url,username,password\nhttps://bank.test,ann,<password>\n",
    "audit.csv": "username,password changed,url\nann,2026-03-04,https://bank.test\n",
    "empty.txt": "",
}


@pytest.mark.parametrize("name", WITHHELD)
def test_content_that_is_withheld(name):
    assert reason(name, WITHHELD[name])


@pytest.mark.parametrize("name", READ)
def test_content_that_is_read(name):
    assert not reason(name, READ[name])


def test_raw_xml_is_known_by_its_tags():
    sites = '<?xml version="1.0"?><FileZilla3><User>ann</User><Pass encoding="base64">dHIwdWI=</Pass></FileZilla3>'
    assert secrets.by_content("sites.xml", [sites])
    assert secrets.by_content("old.xml", ["<pwlist>\n<pwentry>"])
    assert not secrets.by_content("form.xml", ["<form><user>ann</user><password>${password}</password></form>"])
