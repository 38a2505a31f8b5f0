import pytest

from phylomotif.errors import PhylomotifError, keywords


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("Lower --p-value.", "Lower p_value=."),
        ("Add --model tree.", 'Add model="tree".'),
        ("Choose another -o, or add --force.", "Choose another output=, or add force=True."),
        ("Use `export --motif`.", "Use `export --motif`."),
        ("The row AC--gt, or '--acgt', is co-opted.", "The row AC--gt, or '--acgt', is co-opted."),
    ],
)
def test_python_names_keywords_and_the_command_names_options(written, in_python):
    error = PhylomotifError("no", written, "a --file", 3)
    assert str(error) == f"a --file, line 3: no. {in_python}"
    assert error.for_command_line() == f"a --file, line 3: no. {written}"


def test_a_function_can_name_its_keywords_otherwise():
    with pytest.raises(PhylomotifError, match="orders= is 4"), keywords(order="orders"):
        raise PhylomotifError("--order is 4")
