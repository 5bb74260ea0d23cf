"""Words that the import command and the import pages share."""

from django.utils.translation import gettext as _

from rounds.imports.summary import Summary
from rules.engine.messages import listing, quote


def describe_reading(summary: Summary) -> list[str]:
    """How the file was understood, wherever someone may want to object."""
    lines = []
    if summary.layout:
        lines.append(_("Recognised as the layout %(name)s.") % {"name": summary.layout})
    if summary.skipped:
        lines.append(
            _("Records that hold no round, and were skipped: %(count)s.") % {"count": summary.skipped}
        )
    if summary.cancelled:
        lines.append(_("Cancelled rounds, which are not recorded: %(count)s.") % {"count": summary.cancelled})
    if summary.names:
        lines.append(
            _("Read as %(encoding)s, with names such as %(names)s.")
            % {"encoding": summary.encoding.upper(), "names": listing(map(quote, summary.names))}
        )
    elif summary.encoding not in ("", "utf-8"):
        lines.append(_("Read as %(encoding)s.") % {"encoding": summary.encoding.upper()})
    if summary.ignored_columns:
        lines.append(
            _("Ignored columns: %(names)s.") % {"names": listing(map(quote, summary.ignored_columns))}
        )
    return lines
