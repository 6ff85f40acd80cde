"""`/logscan suggest`. What was suggested before is read from GitHub, and kept nowhere else."""

from bot.github.errors import RefusedError, UnavailableError
from bot.model.github import ReviewComment
from bot.model.verdict import Note, Report
from bot.publish.command_outcomes import Reply, refuse
from bot.publish.destination import Destination
from bot.publish.suggestions import LeftOut, Review, plan_review
from bot.report.quoting import count, first_few
from bot.report.review import review_body


async def suggest(to: Destination, report: Report, user: str) -> Reply:
    if not to.pull.is_open:
        return refuse("The pull request is closed.")
    if report.head != to.pull.head or not report.has_results:
        return refuse("The latest commit has no results yet.")
    # A finding with a commit of its own is placed in the merge queue's lines.
    new = [each for each in report.verdict.new if not (each.ambient or each.commit)]
    with_fixes = [each for each in new if each.diagnostic.fix]
    if not with_fixes:
        return Reply(
            note=Note(text="No new diagnostic has a fix that its tool printed, so nothing was posted.")
        )
    try:
        patch = await to.github.pull_patch(to.pull.number)
        review = plan_review(with_fixes, patch, await _own_comments(to))
        if review.suggestions:
            try:
                body = review_body(user, len(review.suggestions))
                await to.publisher.create_review(to.pull.number, report.head, body, review.suggestions)
            except UnavailableError:
                # Only the reply may have been lost. A review cannot be deleted, so it is not sent again.
                bodies = {each.comment.body for each in await _own_comments(to)}
                if review.suggestions[0].body not in bodies:
                    raise
    except UnavailableError as error:
        return refuse("GitHub failed to take the review: {}. Try again.", str(error))
    except RefusedError as error:
        return refuse("GitHub would not take the review: {}.", error.message)
    return Reply(note=_account(review, without_fix=len(new) - len(with_fixes)))


async def _own_comments(to: Destination) -> list[ReviewComment]:
    comments = await to.publisher.review_comments(to.pull.number)
    return [each for each in comments if await to.author.wrote(each.comment)]


def _account(review: Review, *, without_fix: int) -> Note:
    posted = len(review.suggestions)
    text = f"Posted {count(posted, 'suggested change')} in one review." if posted else "Nothing was posted."
    reasons: list[str] = []
    quoted: list[str] = []
    for reason in (each for each in LeftOut if each in review.left_out):
        slots, named = first_few([finding.id for finding in review.left_out[reason]])
        reasons.append(f"{len(review.left_out[reason]):,} {reason.value} ({slots})")
        quoted += named
    if without_fix:
        reasons.append(f"{without_fix:,} with no fix from its tool")
    return Note(text=f"{text} Left out: {'; '.join(reasons)}." if reasons else text, quoted=tuple(quoted))
