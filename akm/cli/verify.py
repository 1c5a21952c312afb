import click

from akm.cli.session import Session, pass_session, writing_options
from akm.learnback.verify import VERDICTS, verify


@click.command("verify")
@click.argument("note")
@click.option("--verdict", type=click.Choice(VERDICTS, case_sensitive=False), required=True)
@click.option(
    "--evidence", metavar="TEXT", required=True, help="For a procedure: expected against actual."
)
@writing_options
@pass_session
def command(session: Session, note: str, verdict: str, evidence: str) -> None:
    """Record a verdict on a note. A pass makes it reviewed.

    \b
    akm verify release --verdict pass --evidence "Expected v2 on the health page; saw v2."
    """
    result, receipt = verify(session.vault, note, verdict, evidence, session.consent)
    lines = [f"Recorded in {result.path}", f"  {result.note} is {result.trust or 'as it was'}"]
    session.reply(
        [*lines, *([f"  Learn Back is open: {result.failure}"] if result.failure else [])],
        result,
        receipt=receipt,
    )
