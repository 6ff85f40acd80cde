<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="2" time="0.385" timestamp="2026-12-25T20:25:56.157566+00:00" hostname="runner"><testcase classname="test_a" name="test_one" time="0.001" /><testcase classname="test_a" name="test_two" time="0.001"><failure message="assert 0">def test_two():
&gt;       assert 0
E       assert 0

test_a.py:9: AssertionError</failure></testcase></testsuite></testsuites>