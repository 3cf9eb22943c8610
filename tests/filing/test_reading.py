import numpy as np
import pytest

from logo_classifier.filing.reading import shows_letterhead
from logo_classifier.vision.survey import survey
from tools.generate.letters import continuation, letter
from tools.generate.samples import sample_cast
from tools.generate.scanner import Scanner


@pytest.mark.parametrize("turns", [0, 2])
def test_faint_logos_begin_a_letter_and_the_heads_of_tables_do_not(turns):
    rng, scanner = np.random.default_rng(turns), Scanner(turns=(turns,))
    for own in sample_cast().strangers:
        assert shows_letterhead(survey(scanner(letter(own, rng), rng).pixels)), own.logo.name
        assert not shows_letterhead(survey(scanner(continuation(own, 2, rng), rng).pixels))
