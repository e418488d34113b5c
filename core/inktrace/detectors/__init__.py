"""Which units each detector scores, how much text it needs, and the rule that turns scores into verdicts."""
