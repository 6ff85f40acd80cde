import subprocess

import pytest

from bot.fake_github import Fault, job, step
from bot.fake_github.history import ConflictError

SOURCE = "".join(f"line {number}\n" for number in range(1, 21))


async def test_app_and_installation_credentials_are_not_interchangeable(api):
    assert (await api.get("/app", token=api.jwt()))["slug"] == "logscan"
    assert await api.status("/app", token=api.jwt(life=700)) == 401
    assert await api.status("/app") == 401
    assert await api.status("pulls", token=api.jwt()) == 401


async def test_a_token_sees_only_its_installation_and_expires(github, api):
    github.repository("other/other")
    assert await api.status("/repos/other/other") == 404
    assert await api.status("/repos/other/other", token=github.personal_token()) == 200
    github.fail(Fault.TOKEN_EXPIRY, skip=1)
    assert [await api.status("pulls") for _ in range(3)] == [200, 401, 401]


async def test_a_missing_permission_is_named(github, api):
    repo = github.repository("other/other", permissions={"actions": "read"})
    await api.sign_in(repo)
    response = await api.call("POST", f"/repos/other/other/actions/runs/{repo.run().id}/rerun-failed-jobs")
    assert (response.status, response.headers["X-Accepted-GitHub-Permissions"]) == (403, "actions=write")


async def test_lists_page_at_thirty_and_never_past_a_hundred(repo, api):
    jobs = f"actions/runs/{repo.run(jobs=[job(f'leg {n}') for n in range(130)]).id}/jobs"
    assert len((await api.get(jobs))["jobs"]) == 30
    response = await api.call("GET", f"{jobs}?per_page=500")
    assert len((await response.json())["jobs"]) == 100
    assert response.links["next"]["url"].query["page"] == "2"
    repo.largest_jobs_page = 50
    assert [await api.status(f"{jobs}?per_page={size}") for size in (100, 50)] == [502, 200]


async def test_an_etag_is_free_and_tied_to_its_token(repo, api):
    first = await api.call("GET", "pulls")
    condition = {"If-None-Match": first.headers["ETag"]}
    second = await api.call("GET", "pulls", headers=condition)
    assert second.status == 304
    assert second.headers["x-ratelimit-remaining"] == first.headers["x-ratelimit-remaining"]
    await api.sign_in(repo)
    assert await api.status("pulls", headers=condition) == 200


async def test_a_renamed_repository_redirects_to_its_id(repo, api):
    repo.rename("demo/renamed")
    response = await api.call("GET", "pulls?state=all")
    assert response.status == 301
    assert response.headers["Location"].endswith(f"/api/v3/repositories/{repo.id}/pulls?state=all")
    assert await api.status(f"/repositories/{repo.id}/pulls") == 200


async def test_a_forks_pull_request_is_found_only_by_its_head(repo, api):
    pull = repo.pull_request({"a": "1"}, fork="contributor", branch="main")
    own = repo.pull_request({"b": "1"})
    assert (await api.get(f"actions/runs/{pull.run().id}"))["pull_requests"] == []
    assert await api.get(f"commits/{pull.head.sha}/pulls") == []
    assert [each["number"] for each in await api.get("pulls?head=contributor:main")] == [pull.number]
    assert (await api.get("actions/runs?branch=main"))["total_count"] == 1
    assert (await api.get(f"actions/runs/{own.run().id}"))["pull_requests"][0]["number"] == own.number
    pull.merge(squash=True)
    assert [each["number"] for each in await api.get(f"commits/{repo.tip.sha}/pulls")] == [pull.number]


async def test_a_pull_request_has_four_different_bases(repo, api):
    fork_point, listed = repo.commit("main", {"a.c": SOURCE}), repo.commit("main")
    pull = repo.pull_request({"a.c": SOURCE + "last\n"}, start=fork_point)
    parent = repo.commit("main", {"a.c": "first\n" + SOURCE})
    run = pull.run([job("build")])
    repo.commit("main")
    assert (await api.get("pulls/1"))["base"]["sha"] == listed.sha
    compared = await api.get(f"compare/main...{pull.head.sha}")
    assert (compared["merge_base_commit"]["sha"], compared["status"]) == (fork_point.sha, "diverged")
    log = await api.download(f"actions/jobs/{run.job('build').id}/logs")
    assert f"Merge {pull.head.sha} into {parent.sha}".encode() in log
    assert run.trigger.checkout.commit.files["a.c"].decode() == f"first\n{SOURCE}last\n"


async def test_a_conflicting_pull_request_gets_no_run(repo):
    pull = repo.pull_request({"README.md": "ours\n"})
    repo.commit("main", {"README.md": "theirs\n"})
    with pytest.raises(ConflictError, match=r"README\.md"):
        pull.run()


async def test_a_renamed_files_patch_applies_with_git(repo, api, tmp_path):
    changed = SOURCE.replace("line 3\n", "three\n") + "no line break"
    repo.commit("main", {"old.c": SOURCE})
    repo.pull_request({"old.c": None, "new.c": changed})
    (file,) = await api.get("pulls/1/files")
    assert (file["status"], file["previous_filename"]) == ("renamed", "old.c")
    (tmp_path / "f").write_text(SOURCE)
    subprocess.run(
        ["git", "apply"], input=f"--- a/f\n+++ b/f\n{file['patch']}\n".encode(), cwd=tmp_path, check=True
    )
    assert (tmp_path / "f").read_text() == changed


async def test_compare_is_cut_silently_and_some_files_lack_a_patch(repo, api):
    pull = repo.pull_request({f"{number:03}": "text\n" for number in range(301)} | {"000": b"\0"})
    repo.patchless.add("001")
    files = (await api.get(f"compare/main...{pull.head.sha}"))["files"]
    assert len(files) == 300
    assert ["patch" in file for file in files[:3]] == [False, False, True]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("", 3),
        ("event=push", 2),
        ("status=success", 1),
        ("status=in_progress", 1),
        ("created=<2020-01-01", 0),
    ],
)
async def test_a_hidden_run_is_missing_only_from_filtered_lists(repo, api, query, count):
    for options in ({}, {"hidden": True}, {"finished": False}):
        repo.run(jobs=[job("build")], **options)
    assert (await api.get(f"actions/workflows/ci.yml/runs?{query}"))["total_count"] == count


async def test_a_partial_rerun_renumbers_the_jobs_that_it_keeps(repo, api):
    run = repo.run(jobs=[job("lint"), job("test", step("pytest", exit_code=1))])
    path = f"actions/runs/{run.id}"
    before = (await api.get(f"{path}/jobs"))["jobs"]
    assert [(await api.call("POST", f"{path}/rerun-failed-jobs")).status for _ in range(2)] == [201, 403]
    assert run.finish(job("test", step("pytest"))).payload["workflow_run"]["conclusion"] == "success"
    after = (await api.get(f"{path}/jobs"))["jobs"]
    assert (after[0]["started_at"], after[0]["run_attempt"]) == (before[0]["started_at"], 2)
    assert after[0]["id"] != before[0]["id"]
    assert after[1]["started_at"] > before[1]["completed_at"]
    assert (await api.get(f"{path}/attempts/1/jobs"))["jobs"] == before


async def test_only_an_annotation_tells_a_time_out(repo, api):
    slow = repo.run(jobs=[job("slow", step("make"), ending="timed_out")]).job("slow")
    assert (await api.get(f"actions/jobs/{slow.id}"))["conclusion"] == "cancelled"
    assert "maximum execution time" in (await api.get(f"check-runs/{slow.id}/annotations"))[0]["message"]


async def test_comments_are_refused_when_too_long_or_locked(repo, api):
    pull = repo.pull_request()
    assert (await api.call("POST", "issues/1/comments", {"body": "x" * 65_537})).status == 422
    pull.lock()
    assert (await api.call("POST", "issues/1/comments", {"body": "x"})).status == 403
    assert pull.comments == []


async def test_one_comment_off_the_diff_refuses_the_whole_review(repo, api):
    lines = [f"{number}\n" for number in range(1, 31)]
    repo.commit("main", {"a.txt": "".join(lines)})
    pull = repo.pull_request({"a.txt": "".join(["first\n", *lines[1:-1], "last\n"])})

    async def review(*places):
        comments = [{"path": "a.txt", "body": "x", "side": "RIGHT", **place} for place in places]
        body = {"commit_id": pull.head.sha, "event": "COMMENT", "body": "x", "comments": comments}
        return (await api.call("POST", "pulls/1/reviews", body)).status

    assert await review({"line": 1}, {"line": 5}) == 422
    assert await review({"start_line": 1, "line": 30}) == 422
    assert await review({"line": 1, "path": "b.txt"}) == 422
    assert pull.reviews == []
    assert await review({"start_line": 1, "line": 4}, {"line": 30}) == 200
    assert [each["line"] for each in await api.get("pulls/1/comments")] == [4, 30]


async def test_a_comment_can_be_stored_though_its_reply_is_lost_and_the_list_lags(github, repo, api):
    repo.pull_request()
    github.fail(Fault.LOST_REPLY)
    github.fail(Fault.LAGGING_COMMENTS)
    assert (await api.call("POST", "issues/1/comments", {"body": "x"})).status == 502
    assert await api.get("issues/1/comments") == []
    (comment,) = await api.get("issues/1/comments")
    assert comment["performed_via_github_app"]["id"] == github.app.id
    assert [(write.status, write.installation) for write in github.writes] == [(502, repo.installation.id)]


async def test_annotations_append_and_output_is_limited_in_bytes(repo, api):
    pull = repo.pull_request()
    note = {"path": "a", "start_line": 1, "end_line": 1, "annotation_level": "warning", "message": "m"}
    check = await (
        await api.call("POST", "check-runs", {"name": "logscan", "head_sha": pull.head.sha})
    ).json()
    outputs = [{"annotations": [note] * count} for count in (50, 51, 1)] + [{"summary": "é" * 40_000}]
    bodies = [{"output": {"title": "t", "summary": "s"} | output} for output in outputs]
    statuses = [(await api.call("PATCH", f"check-runs/{check['id']}", body)).status for body in bodies]
    assert statuses == [200, 422, 200, 422]
    assert len(pull.check_runs[0].annotations) == 51


@pytest.mark.parametrize(
    ("fault", "status", "retry_after", "exhausted"),
    [
        (Fault.PRIMARY_LIMIT_403, 403, None, True),
        (Fault.PRIMARY_LIMIT_429, 429, None, True),
        (Fault.SECONDARY_LIMIT_403, 403, "7", False),
        (Fault.SECONDARY_LIMIT_BARE_429, 429, None, False),
        (Fault.HTML_ERROR, 502, None, False),
    ],
)
async def test_a_fault_strikes_the_next_matching_request(github, api, fault, status, retry_after, exhausted):
    github.fail(fault, "/pulls", seconds=7)
    assert await api.status("commits") == 200
    response = await api.call("GET", "pulls")
    assert (response.status, response.headers.get("retry-after")) == (status, retry_after)
    assert (response.headers.get("x-ratelimit-remaining") == "0") is exhausted
    assert await api.status("pulls") == 200


async def test_random_faults_repeat_with_their_seed(github, api):
    rounds = []
    for _ in range(2):
        rule = github.fail(Fault.SERVER_ERROR, rate=0.5, seed=3)
        rounds.append([await api.status("pulls") for _ in range(12)])
        rule.lift()
    assert rounds[0] == rounds[1]
    assert set(rounds[0]) == {200, 500}
