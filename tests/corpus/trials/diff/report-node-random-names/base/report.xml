<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="user 1238 can pay" time="0.019017" classname="test" failure="4 == 1">
		<failure type="testCodeFailure" message="4 == 1">
Error [ERR_TEST_FAILURE]: 4 == 1
    at AsyncResource.runInAsyncScope (node:async_hooks:206:9) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 4 == 1
      at Object.toBe (file:///home/runner/work/demo/demo/a.test.js:2:46)
      at TestContext.&lt;anonymous> (file:///home/runner/work/demo/demo/a.test.js:4:69)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at node:internal/test_runner/harness:255:12
      at node:internal/process/task_queues:140:7
      at AsyncResource.runInAsyncScope (node:async_hooks:206:9)
      at AsyncResource.runMicrotask (node:internal/process/task_queues:137:8) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 4,
    expected: 1,
    operator: '=='
  }
}
		</failure>
	</testcase>
	<testcase name="token 4k99_WvceYGlNGE-" time="0.000326" classname="test" failure="9 == 1">
		<failure type="testCodeFailure" message="9 == 1">
[Error [ERR_TEST_FAILURE]: 9 == 1] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 9 == 1
      at Object.toBe (file:///home/runner/work/demo/demo/a.test.js:2:46)
      at TestContext.&lt;anonymous> (file:///home/runner/work/demo/demo/a.test.js:5:74)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 9,
    expected: 1,
    operator: '=='
  }
}
		</failure>
	</testcase>
	<!-- tests 2 -->
	<!-- suites 0 -->
	<!-- pass 0 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 0 -->
	<!-- duration_ms 430.467323 -->
</testsuites>
