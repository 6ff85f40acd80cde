"""Comments and check runs."""

from bot.fake_github.installations import ACTIONS
from bot.fake_github.payloads.accounts import api_url, app, html_url, timestamp, user
from bot.fake_github.payloads.code import pull_links
from bot.fake_github.world import CheckRunRecord, CommentRecord, Json, PullRecord, ReviewCommentRecord


def issue(pull: PullRecord) -> Json:
    return {
        "number": pull.number,
        "state": pull.state,
        "locked": pull.locked,
        "user": user(pull.author),
        "html_url": pull.url,
        "pull_request": {"url": f"{api_url(pull.repo)}/pulls/{pull.number}", "html_url": pull.url},
    }


def comment(subject: CommentRecord) -> Json:
    repo, is_workflows = subject.pull.repo, subject.author == ACTIONS.login
    return {
        "id": subject.id,
        "body": subject.body,
        "user": user(subject.author),
        "author_association": "COLLABORATOR" if subject.author in repo.collaborators else "NONE",
        "performed_via_github_app": app(repo.world, actions=is_workflows)
        if subject.by_app or is_workflows
        else None,
        "created_at": timestamp(subject.created),
        "updated_at": timestamp(subject.updated),
        "url": f"{api_url(repo)}/issues/comments/{subject.id}",
        "issue_url": f"{api_url(repo)}/issues/{subject.pull.number}",
        "html_url": f"{subject.pull.url}#issuecomment-{subject.id}",
    }


def review_comment(pull: PullRecord, subject: ReviewCommentRecord) -> Json:
    """It does not name the App that wrote it. Here, any change to its file outdates it."""
    is_current = pull.head.files.get(subject.path) == subject.commit.files.get(subject.path)
    return {
        "id": subject.id,
        "body": subject.body,
        "user": user(subject.author),
        "path": subject.path,
        "side": "RIGHT",
        "line": subject.line if is_current else None,
        "original_line": subject.line,
        "original_commit_id": subject.commit.sha,
    }


def check_suite(check: CheckRunRecord) -> Json:
    links = pull_links(check.repo, check.head_sha, None)
    return {
        "id": int(check.head_sha[:9], 16),
        "head_sha": check.head_sha,
        "head_branch": links[0]["head"]["ref"] if links else None,
        "pull_requests": links,
        "app": app(check.repo.world, actions=check.by_workflow),
    }


def check_run(check: CheckRunRecord) -> Json:
    suite = check_suite(check)
    return {
        "id": check.id,
        "name": check.name,
        "head_sha": check.head_sha,
        "external_id": check.external_id,
        "details_url": check.details_url,
        "status": check.status,
        "conclusion": check.conclusion,
        "html_url": f"{html_url(check.repo)}/runs/{check.id}",
        "output": {
            "title": check.title,
            "summary": check.summary,
            "text": check.text,
            "annotations_count": len(check.annotations),
        },
        "check_suite": suite,
        "app": suite["app"],
        "pull_requests": suite["pull_requests"],
    }
