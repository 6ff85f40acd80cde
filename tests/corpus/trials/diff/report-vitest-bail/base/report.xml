<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="2" failures="1" errors="0" time="0.033784129">
    <testsuite name="a.test.js" timestamp="2026-12-31T00:30:12.160Z" hostname="vm" tests="2" failures="1" errors="0" skipped="0" time="0.033784129">
        <testcase classname="a.test.js" name="adds" time="0.001623173">
        </testcase>
        <testcase classname="a.test.js" name="totals" time="0.022279447">
            <failure message="expected 5 to be 1 // Object.is equality" type="AssertionError">
AssertionError: expected 5 to be 1 // Object.is equality

- Expected
+ Received

- 1
+ 5

 ❯ a.test.js:6:13
            </failure>
        </testcase>
    </testsuite>
</testsuites>
