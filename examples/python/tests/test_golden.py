def test_dev(dev_case):
    dev_case.check("bot")


def test_no_regression(golden_set):
    golden_set.assert_not_worse("bot@HEAD", "bot")
