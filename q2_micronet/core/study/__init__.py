"""All that an estimator is given: tables of the same samples, their design, and what is known of the taxa."""

from q2_micronet.core.study.assembly import prepare_study, prepare_table
from q2_micronet.core.study.study import MAIN_TABLE, Study

__all__ = ["MAIN_TABLE", "Study", "prepare_study", "prepare_table"]
