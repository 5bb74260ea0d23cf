from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from rounds.models import ApiKey, Source
from rounds.tests.support import a_round, record


def run(*args):
    out = StringIO()
    call_command(*args, stdout=out, stderr=StringIO())
    return out.getvalue()


def test_a_sources_zone_rules_and_profile_apply_to_its_rounds(db, tmp_path):
    (tmp_path / "rules.toml").write_text("[multipliers]\nniu_1 = 9")
    (tmp_path / "profile.toml").write_text('type_codes = { "-1" = "no_niu" }')
    options = [f"--rules={tmp_path}/rules.toml", f"--profile={tmp_path}/profile.toml"]
    run("add_source", "club", "--timezone=Asia/Shanghai", *options)
    data = a_round(played_at="2026-03-01T20:00:00", bob={"claimed_type": -1})
    stored = record(Source.objects.get(name="club"), data)
    assert (stored.played_at.hour, stored.hands[1].due, stored.hands[1].claimed_type) == (12, -9000, "no_niu")


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["add_source", "default"], "already a source"),
        (["add_source", "a/b"], "without a slash"),
        (["add_source", "club", "--timezone=Mars"], "“Mars” is not a time zone"),
        (["add_source", "club", "--rules=house"], "no rule set “house”"),
        (["add_source", "club", "--profile=nowhere.toml"], "nowhere.toml: No such file"),
        (["create_key", "game", "--scope=read", "--source=club"], "no source “club”"),
    ],
)
def test_a_command_that_cannot_run_says_why(db, args, said):
    with pytest.raises(CommandError, match=said) as stopped:
        run(*args)
    assert (stopped.value.returncode, Source.objects.count()) == (2, 1)


def test_a_key_is_printed_alone_and_stored_hashed(db):
    [secret] = run("create_key", "game", "--scope=read").splitlines()
    assert APIClient(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/rounds/").status_code == 200
    assert secret not in str(ApiKey.objects.values())
