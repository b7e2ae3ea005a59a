"""All that svmcv remarks on or refuses about data, splits and scores."""
