"""Structured reports: SARIF, JUnit XML, TRX, NUnit, xUnit and Checkstyle XML."""
