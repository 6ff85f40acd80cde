<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="1" time="0.462" timestamp="2026-12-25T20:26:00.292909+00:00" hostname="runner"><testcase classname="test_a" name="test_one" time="0.001"><failure message="assert 22 == 1">def test_one():
&gt;       assert N == 1
E       assert 22 == 1

test_a.py:5: AssertionError</failure></testcase></testsuite></testsuites>