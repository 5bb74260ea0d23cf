"""Every URL, opened by every kind of caller. A URL without a line in EXPECTED fails.

Alice and Bob played the round, and Bob disputes it. Carol played another. Each expectation gives the status
for, in this order:

    stranger, Bob, Bob by a link, Carol, auditor, operator, superuser,
    read key, write key, another source's key

A redirect to the sign-in page is written `in`. A POST has an empty body, so 400 there means "allowed".
"""

import re

from django.contrib import admin
from django.db import transaction

from niuniu_site.tests.world import ADMIN_REDIRECTS, ROUTES, url_of


def everyone(status):
    return " ".join([str(status)] * 10)


def staff(auditor, operator, superuser):
    """The admin sends everyone else to its own login view, whoever they are signed in as."""
    return f"in in in in {auditor} {operator} {superuser} in in in"


# fmt: off
SIGNED_IN =      "in  200 200 200 200 200 200 in  in  in"
ROUND_PAGE =     "in  200 200 404 200 200 200 in  in  in"
OPERATOR_PAGE =  "in  403 403 403 403 200 200 in  in  in"
API_BY_REF =     "401 400 400 400 400 400 400 400 400 400"
API_LIST =       "401 200 200 200 200 200 200 200 200 200"
API_ROUND =      "401 200 200 404 200 200 200 200 200 404"
API_ROOM =       "401 403 403 403 200 200 200 200 200 200"
API_RECORD =     "401 403 403 403 403 400 400 403 400 400"

EXPECTED = {
    "home":                 {"GET": "200 302 302 302 302 302 302 200 200 200"},
    "health":               {"GET": everyone(200)},
    "set_language":         {"POST": everyone(302)},
    "login":                {"GET": everyone(200), "POST": everyone(200)},
    "logout":               {"GET": everyone(405)},
    "password_change":      {"GET": "in 200 in 200 200 200 200 in in in"},
    "password_change_done": {"GET": "in 200 in 200 200 200 200 in in in"},
    "rule-sets":            {"GET": everyone(200)},
    "rule-set":             {"GET": everyone(200)},
    "calculator":           {"GET": everyone(200)},
    "verify":               {"GET": everyone(200), "POST": everyone(200)},
    "history":              {"GET": SIGNED_IN},
    "round":                {"GET": ROUND_PAGE},
    "receipt":              {"GET": ROUND_PAGE},
    "verify-round":         {"GET": ROUND_PAGE},
    "history_link":         {"GET": everyone(404)},
    "disputes":             {"GET": SIGNED_IN},
    "dispute_status":       {"GET": everyone(200)},
    "dispute_round":        {"POST": "in 302 302 404 302 302 302 in in in"},
    "table":                {"GET": OPERATOR_PAGE, "POST": OPERATOR_PAGE},
    "one-table":            {"GET": OPERATOR_PAGE},
    "workbook":             {"GET": "in 302 302 302 302 302 302 in in in"},
    "imports":              {"GET": OPERATOR_PAGE, "POST": OPERATOR_PAGE},
    "sample-report":        {"GET": everyone(200)},
    "import":               {"GET": OPERATOR_PAGE},
    # This import refused nothing.
    "import-refused":       {"GET": "in 403 403 403 403 404 404 in in in"},
    "upload":               {"GET": OPERATOR_PAGE},
    "players":              {"GET": SIGNED_IN},
    "reports":              {"GET": SIGNED_IN},
    "report_findings":      {"GET": SIGNED_IN},
    "report_owed":          {"GET": SIGNED_IN},
    # It names no player.
    "mark_player_applied":  {"GET": "in 403 403 403 400 400 400 in in in"},
    "report_fairness":      {"GET": SIGNED_IN},

    "api-schema":           {"GET": everyone(200)},
    "api-docs":             {"GET": everyone(200)},
    "api-classify":         {"POST": everyone(400)},
    "api-compare":          {"POST": everyone(400)},
    "api-settle":           {"POST": everyone(400)},
    "api-rule-sets":        {"GET": everyone(200)},
    "api-rule-set":         {"GET": everyone(200)},
    "api-checkpoint":       {"GET": everyone(200)},
    "api-key":              {"GET": everyone(200)},
    "api-keys":             {"GET": everyone(200)},
    "api-consistency":      {"GET": everyone(400)},
    "api-rounds":           {"GET": API_LIST, "POST": API_RECORD},
    "api-batch":            {"POST": API_RECORD},
    "api-round":            {"GET": API_ROUND},
    "api-replay":           {"GET": API_ROUND},
    "api-receipt":          {"GET": API_ROUND},
    "api-round-by-ref":     {"GET": API_BY_REF},
    "api-replay-by-ref":    {"GET": API_BY_REF},
    "api-receipt-by-ref":   {"GET": API_BY_REF},
    "api-refusals":         {"GET": API_ROOM},
    "api-export":           {"GET": API_LIST},
    "api-changes":          {"GET": API_ROOM},
    "api-links":            {"POST": "401 403 403 403 400 400 400 403 400 400"},
    "api-deals":            {"POST": "401 403 403 403 403 201 201 403 201 201"},
    "api-deal":             {"GET": "401 404 404 404 200 200 200 200 200 404"},
    "api-play":             {"POST": "401 403 403 403 403 400 400 403 400 404"},
    "api-disputes":         {"GET": API_LIST, "POST": "401 400 400 400 400 400 400 403 400 400"},
    "api-dispute":          {"GET": API_ROUND},
    "api-corrections":      {"GET": API_LIST},
    "api-applied": {"POST": "401 403 403 404 200 200 200 403 200 404"},
    "api-report-players":    {"GET": API_LIST},
    "api-report-daily":      {"GET": API_LIST},
    "api-report-tables":     {"GET": API_LIST},
    "api-report-hand-types": {"GET": API_LIST},
    "api-report-cards":      {"GET": API_LIST},
    "api-report-findings":   {"GET": API_LIST},
    "api-report-findings/daily": {"GET": API_LIST},
    "api-report-owed":       {"GET": API_LIST},
    "api-report-owed/rounds": {"GET": API_LIST},
    "api-report-disputes":   {"GET": API_LIST},
    "api-report-fairness":   {"GET": API_LIST},
    "api-report-fairness/players": {"GET": API_LIST},

    "admin:index":                {"GET": staff(200, 200, 200)},
    "admin:app_list":             {"GET": staff(200, 200, 200)},
    # It names no rounds.
    "admin:rejudge_rounds":       {"GET": staff(404, 404, 404)},
    "admin:start_audit":          {"GET": staff(405, 405, 405), "POST": staff(302, 302, 302)},
    "admin:login":                {"GET": "in 403 in 403 in in in in in in"},
    "admin:logout":               {"GET": "302 302 302 302 405 405 405 302 302 302"},
    "admin:password_change":      {"GET": staff(302, 302, 302)},
    "admin:password_change_done": {"GET": staff(302, 302, 302)},
    "admin:autocomplete":         {"GET": staff(403, 403, 403)},
    "admin:jsi18n":               {"GET": staff(200, 200, 200)},
    "admin:auth_user_password_change": {"GET": staff(403, 200, 200)},
}

# What each admin model offers beyond looking: (auditor, operator, superuser) for adding and for deleting.
NOBODY, OPERATORS, STAFF = (403, 403, 403), (403, 200, 200), (200, 200, 200)
ADMIN_MODELS = {
    "rounds_round":        (NOBODY, NOBODY),
    "rounds_flaggedround": (NOBODY, NOBODY),
    "rounds_refusal":      (NOBODY, NOBODY),
    "rounds_dispute":      (NOBODY, NOBODY),
    "rounds_proposal":     (NOBODY, NOBODY),
    "rounds_correction":   (NOBODY, NOBODY),
    "rounds_import":       (NOBODY, NOBODY),
    "rounds_auditrun":     (NOBODY, NOBODY),
    "rounds_player":       (NOBODY, NOBODY),
    "rounds_source":       (OPERATORS, NOBODY),
    "rounds_apikey":       (OPERATORS, NOBODY),
    "rounds_historylink":  (NOBODY, NOBODY),
    "rules_ruleversion":   (OPERATORS, NOBODY),
    "auth_user":           (OPERATORS, NOBODY),
    "auth_group":          (NOBODY, NOBODY),
}
# These open the round's case screen.
LEAD_TO_CASE = {"rounds_flaggedround", "rounds_dispute", "rounds_proposal", "rounds_correction"}
# fmt: on

for model, (adding, deleting) in ADMIN_MODELS.items():
    opening = (302, 302, 302) if model in LEAD_TO_CASE else STAFF
    EXPECTED |= {
        f"admin:{model}_changelist": {"GET": staff(*STAFF)},
        f"admin:{model}_change": {"GET": staff(*opening)},
        f"admin:{model}_history": {"GET": staff(*STAFF)},
        f"admin:{model}_add": {"GET": staff(*adding)},
        f"admin:{model}_delete": {"GET": staff(*deleting), "POST": staff(*deleting)},
    }


def outcome(client, method, url):
    # Undone, so that each caller meets the same world.
    with transaction.atomic():
        as_json = method == "POST" and url.startswith("/api/")
        response = client.generic(method, url, "{}" if as_json else "", "application/json")
        body = response.getvalue().decode()
        transaction.set_rollback(True)
    to_sign_in = re.match("/(accounts|admin)/login/", response.get("Location", ""))
    return "in" if to_sign_in else str(response.status_code), body


def test_every_url_has_an_expectation():
    assert set(ROUTES) - ADMIN_REDIRECTS == set(EXPECTED)
    assert len(ADMIN_MODELS) == len(admin.site._registry)


def test_every_url_answers_each_caller_as_expected(world):
    seen = {}
    for name, methods in EXPECTED.items():
        for method in methods:
            statuses, bodies = zip(
                *(outcome(each, method, url_of(name, world)) for each in world.callers), strict=True
            )
            seen[name, method] = " ".join(statuses)
            # The status link is Bob's to pass on, and the schema has a Bob of its own.
            for outsider in (0, 3, 9) if name not in ("dispute_status", "api-schema") else ():
                assert not re.search(r"\bbob\b|I lost too much|Paid twice", bodies[outsider]), (
                    name,
                    outsider,
                )
    expected = {(name, method): " ".join(EXPECTED[name][method].split()) for name, method in seen}
    surprises = [f"{key}: {got}, not {expected[key]}" for key, got in seen.items() if got != expected[key]]
    assert not surprises, "\n".join(surprises)
