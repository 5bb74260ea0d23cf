"""The data folder and the environment."""

import os

import pytest
from django.core.exceptions import ImproperlyConfigured

from niuniu_site import environment


def test_the_folder_is_var_in_a_checkout_and_the_users_own_when_installed(monkeypatch, tmp_path):
    monkeypatch.setenv("NIUNIU_DATA", str(tmp_path))
    assert environment.user_folder() == tmp_path.resolve()
    monkeypatch.delenv("NIUNIU_DATA")
    assert environment.user_folder() == environment.CHECKOUT / "var"
    monkeypatch.setattr(environment, "IN_CHECKOUT", False)
    assert environment.user_folder() == environment.user_data_path("niuniu", appauthor=False)


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_the_secret_key_is_made_once_and_for_its_owner_alone(tmp_path):
    folder = tmp_path / "new" / "data"
    key = environment.secret_key(folder)
    assert environment.secret_key(folder) == key != environment.secret_key(tmp_path / "other")
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "secret.key")] == [0o700, 0o600]


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_a_new_database_is_for_its_owner_alone_even_in_an_open_folder(sqlite_site):
    sqlite_site.folder.mkdir(mode=0o755)
    sqlite_site.key()
    assert (sqlite_site.folder / "niuniu.sqlite3").stat().st_mode & 0o777 == 0o600


def test_a_folder_that_cannot_be_made_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ImproperlyConfigured, match="NIUNIU_DATA"):
        environment.secret_key(tmp_path / "file" / "data")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NIUNIU_HTTPS", "ture"),
        ("NIUNIU_PROXIES", "-1"),
        ("NIUNIU_LANGUAGE", "fr"),
        ("DATABASE_URL", "mysql://me:hunter2@localhost/db"),
    ],
)
def test_a_bad_setting_is_a_message(sqlite_site, name, value):
    result = sqlite_site.run("audit", **{name: value})
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert name in result.stderr
    assert "hunter2" not in result.stderr


def test_the_deployment_checks_pass_with_https_on(sqlite_site):
    check = ("check", "--deploy", "--fail-level", "WARNING")
    result = sqlite_site.run(*check, NIUNIU_HTTPS="1", NIUNIU_HOSTS="niuniu.example", NIUNIU_PROXIES="1")
    assert result.returncode == 0, result.stderr


def test_commands_speak_the_chosen_language_whatever_the_systems_encoding(sqlite_site):
    chosen = {"NIUNIU_LANGUAGE": "zh-hans", "PYTHONIOENCODING": "cp1252"}
    assert "凑成 20" in sqlite_site.run("classify", "3C 8D 9D JS KH", **chosen).stdout


def test_an_unknown_command_could_not_run(sqlite_site):
    result = sqlite_site.run("audti")
    assert (result.returncode, "audit" in result.stderr) == (2, True)


def test_an_audit_of_the_wrong_folder_says_so(sqlite_site):
    result = sqlite_site.run("audit")
    assert (result.returncode, "NIUNIU_DATA" in result.stderr) == (2, True)


def test_checking_a_receipt_leaves_no_data_folder(sqlite_site, tmp_path):
    result = sqlite_site.run("verify_receipt", "receipt.json", "--key=x", NIUNIU_DATA=str(tmp_path / "new"))
    assert (result.returncode, "verifier key" in result.stderr) == (2, True)
    assert "CommandError" not in result.stderr
    assert not (tmp_path / "new").exists()
