"""Choosing what the series are, which of them are drawn, and what they share."""

from core.document import edits
from gui.state.session import Session


def toggle_shared(session: Session, name: str) -> None:
    share = session.document.fit.share
    kept = tuple(each for each in share if each != name)
    session.change_fit(
        f"{'Unshare' if name in share else 'Share'} {name}", share=kept if name in share else (*kept, name)
    )


def share_nothing(session: Session) -> None:
    session.change_fit("Share nothing", share=())


def pool(session: Session) -> None:
    session.apply("Pool the series", edits.change_fit(session.table, group="", share=()))


def separate_replicates(session: Session) -> None:
    session.apply("Separate the replicates", edits.change_fit(session.table, replicates=()))


def toggle_hidden(session: Session, place: int) -> None:
    """The active series is always drawn, so another takes its place."""
    names, view = [series.name for series in session.split.series], session.view
    hidden = set(view.hidden) ^ {names[place]}
    shown = [index for index, name in enumerate(names) if name not in hidden]
    if not shown:
        session.say("The last series on the plot cannot be hidden.")
        return
    if session.active not in shown:
        session.activate(shown[0])
    session.change_view(hidden=tuple(name for name in names if name in hidden))


def step(session: Session, direction: int) -> None:
    session.activate((session.active + direction) % len(session.split))
