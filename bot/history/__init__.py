"""The default branch over time: what broke when, what is flaky, and which commit brought each diagnostic."""
