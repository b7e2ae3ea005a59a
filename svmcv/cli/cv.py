from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli.command import Command
from svmcv.cli.steps import deliver, open_study
from svmcv.study.cv import cross_validate


@click.command(cls=Command)
@shared.data_argument
@shared.format_option("json", "csv", "tsv", "libsvm")
@shared.split_options
@shared.model_options
@shared.scoring_options
@shared.running_options
def cv(**options: Any) -> int:
    """Cross-validate one setting.

    Shows each fold, the pooled score (the one that svm-train -v prints), and the score of ignoring the features.

    \b
    Examples:
      svmcv cv data.txt -k 10
      svmcv cv data.txt --scale -c 2^5 -g 2^-7 --confusion
      svmcv cv data.txt -s epsilon-svr --metric r2
    """
    with open_study(shared.request_from(options), options) as study:
        result = cross_validate(study)
    return deliver(result, options)
