"""For each semantic code, documents and every diagnostic that they must get.

An expectation is `code path`, once for each time that it is reported. A document with none is valid.
"""

from tests.description import declaration_cases, example_cases

CASES = declaration_cases.CASES | example_cases.CASES
