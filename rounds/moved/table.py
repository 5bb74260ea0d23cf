"""Where each name of release 1.0 is now."""

import re
from collections import defaultdict

ADAPTERS = "rounds.moved.adapters"

# Each entry is "OLD_MODULE NEW_MODULE: NAMES", and a name that changed is written "Old>New". A module is
# inside `rounds` unless it names another package, and "+name" is one of the adapters.
_TABLE = """
admin.audits audit.admin: AuditRunAdmin
admin.base web.admin: ROW_ID StaffAdmin
admin.cases.columns cases.admin.lists: played status at_stake change_kind change_entries change_reason
    named_amounts net_changes excerpt
admin.cases.columns web.admin: when who
admin.cases.corrections cases.admin.queues: ProposalAdmin CorrectionFilters CorrectionAdmin
admin.cases.corrections +case_lists: CHANGE_COLUMNS
admin.cases.disputes cases.admin.queues: ANY_STATE DisputeFilters DisputeAdmin
admin.cases.forms cases.admin.forms: AmountField NoteForm OnBehalfForm
admin.cases.forms web.admin: reason_field
admin.cases.forms +case_screen: DecisionForm UPHOLDING
admin.cases.imports imports.admin: CARRIED ImportFilters WithdrawalForm ImportAdmin
admin.cases.lists cases.admin.lists: CaseListAdmin case_url
admin.cases.lists web.admin: ListFilters IndexedList ListAdmin PAGE_SIZES
admin.cases.lists +case_lists: Found
admin.cases.many cases.admin.bulk: SKIPS_SHOWN confirmation report Action>AdminAction
admin.cases.many +case_lists: ManyForm act_on_many
admin.cases.offers cases.case: NetChange Preview
admin.cases.offers +case_screen: ABOUT_A_DISPUTE Offer make_offer offers_for likeliest take
admin.cases.refusals cases.admin.rounds: RefusalFilters RefusalAdmin
admin.cases.rounds cases.admin.rounds: SearchFilters round_filter RoundFilters RoundAdmin FlaggedFilters
    FlaggedRoundAdmin ACTIONS>ADMIN_ACTIONS
admin.cases.screen cases.admin.screen: OTHER_DISPUTES_SHOWN CaseScreen
admin.cases.trail cases.admin.screen: LISTS Trail>QueuePosition
admin.cases.wording +case_screen: Wording WORDING suggested_reason
admin.credentials accounts.admin.credentials: show_once state_badge CredentialAdmin ApiKeyAdmin
    HistoryLinkAdmin links_revoked
admin.hand_entry dealing.admin: record_round
admin.hand_entry dealing.tables: AS_TYPED
admin.hand_entry_form dealing.forms: SEATS
admin.hand_entry_form +hand_entry: SEATS_IN_VIEW HandEntryForm
admin.players accounts.admin.players: LINKS_SHOWN AccountForm LinkForm PlayerAdmin
admin.queues cases.admin.queues: WorkQueue work_queues
admin.rule_sets sources.admin: RuleVersionAdmin
admin.sources sources.admin: rule_choices zone_choices SourceForm SourceAdmin
admin.users accounts.admin.users: ROLE_NAMES ROLE_RIGHTS RolesField NewUserForm UserAdmin GroupAdmin
api.access web.authentication: KeyAuthentication BrowserAuthentication HasScope>HasActor caller
api.base rules.api.lists: list_of
api.base rules.api.parameters: DEFAULT_LIMIT LARGEST_LIMIT CURSOR LIMIT
api.base web.api: LIST_PARAMETERS SOURCE ScopedView>RecordsView KeyScheme BrowserScheme
api.base +api: ROUND_FILTERS
api.disputes.documents cases.serializers: correction_document dispute_document
api.disputes.shapes cases.serializers: DisputeFilters>DisputeParameters CorrectionFilters>CorrectionParameters
    NewDisputeSerializer CorrectionSerializer DisputeSerializer NEW_DISPUTE DISPUTE CORRECTION
    APPLIED_CORRECTION
api.disputes.shapes reports.serializers: Shape
api.disputes.shapes +api: CorrectionEntrySerializer DisputeStepSerializer
api.disputes.urls +urls: urlpatterns>DISPUTES_API
api.disputes.views cases.api: Disputes OneDispute Corrections Applied DISPUTE>DISPUTE_EXAMPLE
api.disputes.views +api: DisputeView
api.exports.urls +urls: urlpatterns>EXPORTS_API
api.exports.views exports.api: FILE Export
api.links.urls +urls: urlpatterns>LINKS_API
api.links.views accounts.api: NewLinkSerializer LinkSerializer Links
api.proofs.changes receipts.api: PlaceForm>FeedParameters LEAF_PATTERN ChangeSerializer Changes
    EXAMPLE>FEED_EXAMPLE
api.proofs.deals dealing.api: DealSerializer PlayHandSerializer PlaySerializer DEAL PLAY OPEN_DEAL Deals
    OneDeal PlayDeal
api.proofs.log receipts.api: SOURCE_NAME TEXT TextView LatestCheckpoint CurrentKey PublishedKeySerializer
    PublishedKeysSerializer AllKeys SizesForm ConsistencySerializer Consistency
api.proofs.log +constants: SIZE
api.proofs.receipts receipts.api: ProvenEntrySerializer ReceiptSerializer Receipt>OneReceipt
api.proofs.urls +urls: urlpatterns>PROOFS_API
api.reports.download reports.api: as_csv
api.reports.examples reports.serializers: ROWS>EXAMPLE_ROWS FAIRNESS>FAIRNESS_EXAMPLE
api.reports.shapes cases.api: CSV
api.reports.shapes reports.api: SELECTION
api.reports.shapes reports.serializers: Shape ordering_of identifier row_of FairnessSerializer
api.reports.urls reports.urls: ROW_REPORTS
api.reports.urls +urls: urlpatterns>REPORTS_API
api.reports.views reports.api: ReportForm ReportView rows_view FairnessView
api.rounds.examples history.examples: NEW_ROUND STORED_ROUND
api.rounds.replay history.api: Replay>OneReplay
api.rounds.shapes history.recording_serializers: LARGEST_BATCH NewHandSerializer NewRoundSerializer
    BatchSerializer BatchResultSerializer BatchResultsSerializer
api.rounds.shapes history.serializers: StoredRoundSerializer ReplayStepSerializer ReplaySerializer
api.rounds.shapes reports.serializers: Shape
api.rounds.shapes +api: StoredHandSerializer RoundFindingSerializer SettlementEntrySerializer
    RoundSettlementSerializer RoundDealSerializer
api.rounds.urls +urls: urlpatterns>ROUNDS_API
api.rounds.views history.api: STORED RecordingView Rounds Batch Round>OneRound
api.urls +urls: urlpatterns>API
audit.derived +auditing: DerivedCheck
audit.reading audit.walk: Found>StoredFact places facts_among T
audit.rebuild audit.services: rebuild_derived
audit.report audit.result: MOST_LISTED DERIVED Problem>AuditProblem Report>AuditResult
audit.run audit.services: PROBLEMS_KEPT audit_source save_report>save_result
audit.strays audit.outside_log: check_strays>check_rows_outside_log orphaned_state check_rule_versions
    check_guards
audit.walk audit.walk: Progress>ReportProgress
audit.walk +auditing: Walk
diagnosis.amounts diagnosis.candidates: likely_multipliers
diagnosis.amounts diagnosis.commissions: HIGHEST_RATE ROUND_STEPS shortfalls>reported_wins likely_rates
diagnosis.amounts rules.engine.commission: WHOLE
diagnosis.cases diagnosis.observations: CaseHand>ObservedHand Misfit Case>Observation
diagnosis.changes diagnosis.candidates: USUAL_ORDER VALUES DEFINED_BY every_value tie_rules definitions
    without with_usual_place every_place
diagnosis.fit diagnosis.fit: Change>OptionChange
diagnosis.spool +reading: write_case read_cases
diagnosis.topics diagnosis.affected: possible_types topics_of topics_between
drafts.conventions core.conventions: Conventions
drafts.conventions rules.engine.reading: FieldReaders
drafts.dates core.times: DATE_ORDERS split_date possible_orders
drafts.draft core.draft: Dealt Draft Refused
drafts.draft rules.engine.reading: DraftHand Fault NO_CARDS
drafts.draft +reading: describe_field
drafts.field_reader rules.engine.reading: FieldReader MOST_REMEMBERED LONGEST_REMEMBERED
drafts.profile core.profile: CARD_COLUMNS COLUMNS IGNORE Profile
drafts.read core.read_round: read_round
drafts.times core.times: EARLIEST CLOCK_SLACK EXCEL_EPOCH LONGEST_TEXT read_time read_zone from_serial
drafts.values core.values: LONGEST_MESSAGE
drafts.values rules.engine.values: read_text read_role read_yes_no read_whole read_seat is_scalar HIGHEST_SEAT
exports.formats exports.formats: export Rounds>RoundsWithSource
exports.refused imports.refused: refused_rows refused_lines
import_wording imports.wording: STAGE_LABELS>PHASE_LABELS describe_reading
management.commands.withdraw_rounds cases.commands: PAUSE_SECONDS
management.log_progress management.progress: log_progress
management.long_run ledger.sql: CHECKPOINT_PAGES long_run
management.progress_bar management.progress: SECONDS_BETWEEN_LINES progress_bar
niuniu_site.limits +constants: LARGEST_UPLOAD
niuniu_site.views +api: GeneratedOnce
pages.access web.pages: Link signed_in operators_only chosen_source viewer P ScopedView>ViewWithActor
pages.disputes.forms cases.pages: DisputeForm
pages.disputes.urls +urls: urlpatterns>DISPUTES_PAGES
pages.disputes.views cases.pages: PlaceForm disputes dispute_round status panel_context
pages.disputes.views +constants: PAGE_SIZE
pages.history history.pages: history
pages.history +constants: PAGE_SIZE
pages.history +pages: HistoryForm
pages.imports.column_choices imports.column_choices: JOINABLE choices_of columns_of
pages.imports.imports imports.forms: TOO_LARGE UploadForm
pages.imports.imports imports.pages: start result refused
pages.imports.imports +constants: ENVELOPE
pages.imports.reading_form checking.wording: COLUMN_LABELS
pages.imports.reading_form imports.forms: MOST_HEADERS FROM_THE_FILE ENCODINGS CodesField
pages.imports.reading_form +pages: ReadingForm
pages.imports.uploads imports.pages: upload_page
pages.imports.uploads +constants: UNEXPLAINED_SHOWN
pages.imports.uploads +pages: RulesNameForm
pages.imports.urls +urls: urlpatterns>IMPORTS_PAGES
pages.links.urls +urls: urlpatterns>LINKS_PAGES
pages.links.views accounts.pages: open_link
pages.proofs.dealer dealing.pages: start>former_dealer seat>former_dealer
pages.proofs.receipts receipts.pages: TEMPLATE PLAIN ReceiptForm download verify verify_round
pages.proofs.seating +seating: MOST_SEATS FEWEST_SHOWN SEAT_FIELDS SeatRow SeatingForm seating_of
pages.proofs.urls +urls: urlpatterns>PROOFS_PAGES
pages.replay history.pages: replay
pages.reports.charts reports.pages.charts: GUTTERS Tick DayChart OddsBar OddsChart by_day count_chart
    net_chart odds_chart
pages.reports.fairness reports.pages.views: MOST_NAMES QUESTIONS FORMATS CardCell fairness
pages.reports.figures reports.pages.figures: NOTHING SMALLEST_P_VALUE Headline headlines total_of figure
    subject written link
pages.reports.frame reports.pages.frame: Shown report_page address
pages.reports.frame +constants: VIEW_PARAMETERS
pages.reports.listing reports.pages.listing: PAGE_SIZE Heading Line Listing listing csv_url
pages.reports.players reports.pages.views: players
pages.reports.room reports.pages.views: room findings
pages.reports.urls +urls: urlpatterns>REPORTS_PAGES
pages.urls +urls: urlpatterns>PAGES
proofs.assurances proofs.receipts: what_was_checked what_is_not_proven
proofs.decoding proofs.entries_v1: Fields decode_round decode_correction
proofs.entries proofs.entries_v1: VERSION SALT_SIZE SHUFFLE_VERSION timestamp sealed
proofs.notes proofs.checkpoints: ED25519 VerifierKey TreeHead sign_checkpoint open_checkpoint read_checkpoint
    open_note to_base64 from_base64
proofs.plays dealing.plays: LONGEST_SEED Play read_play
proofs.secret_files proofs.keys: create_once flush_to_disk
proofs.signing_key proofs.keys: create_key replacing_key load_key
queries.accounts actor: is_superuser has_role may_manage
queries.audits audit.queries: latest_audit
queries.cases cases.case: Case get_case load_cases damage_to notes_on other_disputes
queries.cases +queries: declines_of
queries.casework ledger.derived: QueueModel QueueRow undecided_proposals expected_casework stored_casework
    rounds_with_wrong_casework
queries.changes receipts.queries: Change>FeedItem changes_after
queries.corrections cases.queries: CorrectionInRound get_correction page_of_corrections find_corrections
    load_corrections
queries.deals dealing.queries: LIFETIME MOST_SHOWN Commitment get_deal
queries.deals +queries: open_deals dealt_rounds
queries.disputes cases.queries: DisputeInRound as_player visible_disputes get_dispute page_of_disputes
    own_disputes_of with_rounds status_token dispute_by_token
queries.documents history.serializers: round_document optional_amount
queries.documents web.wording: local_time
queries.entries ledger.entries: fact_entry
queries.entries proofs.entries_v1: Fields
queries.filters history.filters: FINDING_LABELS ROLES RoundFilter instant RoundFilterForm read_filter
queries.filters ledger.sql: LARGEST_ID
queries.filters rules.api.parameters: check_parameters
queries.filters web.fields: TextField MomentField
queries.imports imports.queries: LISTED reading_of reading_of_upload get_upload get_import waiting_uploads
    latest_imports
queries.imports +constants: LARGEST_UPLOAD LARGEST_UNPACKED
queries.integrity ledger.integrity: Rebuilt rebuild_entries stored_entry is_logged check_rounds proven_entries
    rounds_with_stray_hands
queries.links accounts.queries: find_link find_player
queries.loading ledger.damage: RoundDamaged
queries.loading ledger.load: load_rounds
queries.plain_rows ledger.damage: UNREADABLE
queries.plain_rows ledger.sql: plain_rows any_of in_utc time_adapter blob Row>DbRow
queries.queues cases.queues: MOST_COUNTED Place disputes_in flagged_rounds waiting_proposals
    unapplied_corrections length_of most_at_stake next_dispute next_flagged next_approval
queries.receipts receipts.queries: receipt_for
queries.receipts +queries: Checked check_receipt
queries.replay history.replay: Step ReplayedHand Replay replay_of
queries.retries ledger.record: Recorded Known Result
queries.retries +recording: judge_all sort_out Judged JudgedEarlier
queries.rounds history.queries: Cursor get_round page_of_rounds all_rounds find_rounds
queries.rounds rules.paging: Page
queries.scope actor: LINK_IN_SESSION Scope>Actor scope_for>actor_for live_links M
queries.search cases.queues: MOST_MATCHES rounds_called disputes_about refusals_called search_refusals
queries.search +constants: REFUSALS_AT_ONCE
queries.search +queries: search_rounds
queries.snapshot ledger.sql: snapshot
queries.sources sources.queries: find_source conventions_of
queries.totals audit.derived: Difference TotalsCheck
queries.totals ledger.totals: new_tally
queries.tree ledger.tree: ROWS_AT_ONCE own_key verified_edge signed_head find_checkpoint PublishedKey
    published_keys extends stored_hashes inclusion_proofs consistency_proof
queries.withdrawals cases.bulk: REFS_AT_ONCE find_import size_of_import rounds_holding
queries.words web.fields: WordsField>MessageField
reading.cells core.spreadsheets: guard guard_typed unguard
reading.cells imports.reading.cells: EMPTY UNCALCULATED read_cell
reading.columns core.export_columns: EXPORT_HEADER
reading.columns imports.reading.columns: REQUIRED MOST_TITLE_ROWS MOST_COLUMNS Layout count_known find_places
    locate is_header key_of
reading.columns +reading: read_layout missing_columns
reading.delimited imports.reading.columns: SEPARATORS
reading.delimited imports.reading.delimited: find_separator
reading.encoding +reading: find_encoding
reading.file imports.reading.files: read_drafts
reading.file imports.reading.records: FileRound
reading.file +reading: opened drafts_of FileState RoundsFile
reading.grouping imports.reading.grouping: SOUND NO_REF CUT_OFF LONGEST_RUN
reading.json_rounds imports.reading.files: MOST_FIELDS
reading.json_rounds +reading: JsonRound
reading.notes imports.reading.warnings: EXAMPLES Notes>ReadingWarnings
reading.options imports.reading.options: Reading
reading.packing imports.reading.packing: BLOCK MOST_MEMBERS size_of unpacking damaged
reading.remarks imports.reading.remarks: is_remark holds_unsplit_hand looks_dealt
reading.scratch +reading: Scratch
reading.sheet_cells imports.reading.workbook: EXCEL_DIGITS
reading.spellings imports.reading.spellings: MOST_DAYS Spellings
reading.spool imports.reading.spool: Run
reading.spool +reading: Position START
reading.stop imports.reading.stop: Stop at on_line
reading.summary imports.summary: COUNTS MOST_PROBLEMS ENOUGH_ROUNDS TOO_MANY Problem>RefusalLine Summary
reading.table_rounds imports.reading.table_rounds: PlacedRow TableRound
reading.text imports.reading.text: UNDECODED line_too_long LONGEST_LINE
reading.text +reading: head_of
records.corrections core.corrections: entries_for check_not_withdrawn moved_by passes_limit owed_corrections
records.hand core.seats: HandRecord
records.judge core.judge: judge
records.retries core.judge: conflict
records.round core.record: Status Finding RoundRecord
records.settlements core.record: SettlementKind SettlementRecord AcceptanceRecord
records.state core.totals: State state_of
records.tally core.totals: TYPE_SUMS CARD_SUMS ROOM_SUMS DUEL_SUMS TABLE_KEY TABLE_SUMS PLAYER_KEY PLAYER_SUMS
    TOP_STRENGTH STRENGTHS TableKey PlayerKey Mismatch Tally
reports.disputes reports.findings: dispute_rows DISPUTES
reports.evidence fairness.evidence: Dealing Holding Luck expected_types
reports.players reports.room: player_rows PLAYERS
reports.report rules.paging: RowPage>Page
reports.selection reports.selection: Selection SelectionForm
reports.significance fairness.significance: LEAST_EXPECTED of_hand_types of_specials of_cards of_each
    of_difference
reports.verdict fairness.verdict: LEVEL LEAST_ROUNDS LEAST_HANDS TESTS Verdict PlayerTest Assessment assess
services.accounts accounts.services: SignIn random_password create_first_admin link_player unlink_player
services.approval_limits ledger.limits: set_approval_limit
services.backups ledger.backups: SQLITE_FILE POSTGRESQL_FILE back_up
services.batches cases.bulk: Skipped Tally>BulkResult ImportStep plan_many>check_in_bulk decide_rounds
    withdraw_rounds withdraw_import mark_all_applied
services.batches +constants: ACCEPT BATCH_SIZE>DECISIONS_AT_ONCE
services.bulk ledger.sql: insert_rows reserve_ids
services.cases cases.services: Lapsed open_cases open_case check_basis add_note
services.cases core.values: read_reason read_words>read_message
services.casework ledger.derived: derive_casework
services.checks cases.checks: Plan plan_correction check_acceptance check_approval check_decline
    check_decision check_reopening check_auditor check_impartial check_nothing_waits
services.corrections cases.services: correct_round post_plans approve_proposal decline_proposal
    accept_findings mark_applied
services.deals dealing.services: commit_deal play_deal expire_deals
services.derived ledger.derived: derive_new derive_again
services.disputes cases.services: open_dispute reject_dispute uphold_dispute reopen_dispute add_step
services.errors actor: Forbidden require
services.importing cases.commands: PAUSE_SECONDS
services.importing imports.importer: CHECKED_AT_ONCE FIRST_ROUNDS
services.importing imports.judging: NAMES_SHOWN
services.importing imports.judging: BYTES_AT_ONCE
services.importing +importing: Stage Progress Importer
services.keys accounts.services: create_key revoke_keys
services.links accounts.services: DEFAULT_SECONDS LONGEST_SECONDS create_link revoke_links
services.log ledger.log: Log open_log start_log F
services.recording ledger.record: BATCH_SIZE
services.recording +recording: record_rounds
services.signing ledger.signing: replace_key
services.sources sources.services: add_source change_source read_source_name check_source ensure_defaults
services.storing ledger.store: store_rounds
services.storing +constants: NAMES_AT_ONCE
services.totals ledger.totals: ROUNDS_AT_ONCE add_to_totals replace_in_totals rebuild_totals
services.upload_state imports.services: UploadGone
services.upload_state imports.tasks: ORIGINAL
services.upload_state +uploads: UploadState OpenUpload open_upload
services.uploads imports.services: KEPT_FOR receive_upload change_reading discard_upload
services.uploads +constants: SECONDS_A_REQUEST
services.uploads +uploads: confirm_upload DIAGNOSED_ROUNDS advance_upload diagnose_upload adopt_diagnosis
templatetags.dispute_panel templatetags.records: dispute_panel register
templatetags.dispute_panel web.wording: TONES stage_badge
templatetags.proof_panel templatetags.records: proof_panel register
templatetags.records web.wording: status_badge kind_label author local_time outcome_label
wording web.wording: describe_finding
"""
# Attributes and keywords that changed their names, by class.
RENAMED = {
    "rounds.cases.admin.screen.CaseScreen": {"scope": "actor", "trail": "position"},
    "rounds.cases.case.NetChange": {"hand": "stake"},
    "rounds.cases.queries.DisputeInRound": {"hand": "stake"},
    "rounds.reports.selection.Selection": {"scope": "actor"},
    "rounds.web.admin.ListFilters": {"scope": "actor"},
    "rounds.web.api.RecordsView": {"scope": "actor"},
    "rules.engine.reading.Fault": {"attr": "field"},
    "rules.paging.Page": {"rounds": "rows", "ids": "rows"},
}
# Keywords that changed their names. Each applies wherever a function has the new one and lacks the old.
KEYWORDS = {"scope": "actor", "drafts": "rounds"}
# Classes that lost members, each with the adapter that holds those members.
LOST_MEMBERS = {
    "rounds.cases.api.Disputes": "api:DisputeView",
    "rounds.cases.api.OneDispute": "api:DisputeView",
    "rounds.imports.reading.columns.Layout": "reading:LayoutMembers",
    "rounds.imports.summary.Summary": "summary:SummaryMembers",
    "rounds.web.api.RecordsView": "api:ViewMembers",
}


def _in_full(module: str) -> str:
    if module.startswith("+"):
        return f"{ADAPTERS}.{module[1:]}"
    return module if module.startswith(("rules.", "niuniu_site.")) else f"rounds.{module}"


def _read_table() -> dict[str, dict[str, tuple[str, str]]]:
    moved: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for old, new, names in re.findall(r"^(\S+) (\S+):(.*(?:\n .*)*)", _TABLE, re.MULTILINE):
        old = _in_full(old)
        for name in names.split():
            moved[old][name.partition(">")[0]] = _in_full(new), name.rpartition(">")[2]
        while "." in (old := old.rpartition(".")[0]):
            moved.setdefault(old, {})
    return dict(moved)


# For each old module, the module and the name that each of its names has now.
MOVED = _read_table()
