<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="2" failures="1" errors="0" time="0.021576018">
    <testsuite name="a.test.js" timestamp="2026-12-31T00:30:15.321Z" hostname="vm" tests="2" failures="1" errors="0" skipped="0" time="0.021576018">
        <testcase classname="a.test.js" name="adds" time="0.01715067">
            <failure message="expected 2 to be 1 // Object.is equality" type="AssertionError">
AssertionError: expected 2 to be 1 // Object.is equality

- Expected
+ Received

- 1
+ 2

 ❯ a.test.js:3:13
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="totals" time="0">
        </testcase>
    </testsuite>
</testsuites>
