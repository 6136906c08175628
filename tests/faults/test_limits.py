"""Past a limit the refusal is quick, and below it time is linear, under caps on memory and CPU."""

import gzip
import io
import json
import re
import zipfile
import zlib
from subprocess import PIPE

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

CHILD = """
import json, sys
from click.testing import CliRunner
from goldspan.cli.main import main
for line in sys.argv[1:]:
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    print(json.dumps([result.exit_code, result.stderr]), flush=True)
"""
EXPANDS, DEEP = "500 times its size", "more than 100 levels"
LAUGHS = "<!DOCTYPE a [<!ENTITY e0 'ha'>{}]>".format(
    "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 9}'>" for n in range(12))
)
SHEET = (
    "<worksheet xmlns='http://schemas.openxmlformats.org/spreadsheetml/2006/main'>{}</worksheet>"
)


@pytest.fixture
def capped(start):
    def run(lines):
        process = start("-c", CHILD, *lines, stdout=PIPE)
        printed, errors = process.communicate()
        results = [json.loads(line) for line in printed.splitlines()]
        assert process.returncode == 0, f"{lines[len(results) :][:1]}: {errors}"
        return results

    return run


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(rows, before=""):
    openpyxl.Workbook().save(content := io.BytesIO())
    with zipfile.ZipFile(content) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    header = "<row r='1'><c r='A1' t='str'><v>text</v></c></row>"
    sheet = before + SHEET.format(f"<sheetData>{header}{rows}</sheetData>")
    return zipped(files | {"xl/worksheets/sheet1.xml": sheet})


def one_text_in_every_row():
    column = pa.DictionaryArray.from_arrays([0] * 100_000, ["a" * 900_000])
    parquet.write_table(pa.table({"text": column}), content := io.BytesIO(), store_schema=False)
    return content.getvalue()


def nested(depth):
    return "[" * depth + "]" * depth


def pack(match, patterns=(), rules=1):
    lines = ["patterns:", *(f"  p{n}: {each}" for n, each in enumerate(patterns)), "rules:"]
    return "\n".join(
        lines + [f"  - {{name: r{n}, label: A, match: '{match}'}}" for n in range(rules)]
    )


def reviews():
    blank = b" " * 25_000_000
    small = gzip.compress(b" " * 900_000 + b"\n")
    return {
        "long.txt": ("a" * 1_000_001, "limit is 1,000,000"),
        "blank.txt.gz": (gzip.compress(blank), EXPANDS),
        "blank.zip": (zipped({"a.txt": blank}), EXPANDS),
        "many.zip": (
            zipped({"a.zip": zipped({f"{n}.txt.gz": small for n in range(900)})}),
            EXPANDS,
        ),
        "bzip.zip": (zipped({"a.txt": "Fine."}, zipfile.ZIP_BZIP2), "only the usual zip method"),
        "blank.spacy": (zlib.compress(blank), EXPANDS),
        "repeated.parquet": (one_text_in_every_row(), EXPANDS),
        "blank.xlsx": (workbook(blank.decode()), EXPANDS),
        "wide.xlsx": (workbook("<row><c r='A2'/><c r='XFD2'/></row>" * 50_000), EXPANDS),
        "tall.xlsx": (workbook("<row r='4000000000'/>"), "1,048,576 rows"),
        "laughs.xlsx": (workbook("<row><c t='str'><v>&e12;</v></c></row>", LAUGHS), "damaged"),
        "laughs.xml": (f"{LAUGHS}<sentences>&e12;</sentences>", "declares entities"),
        "deep.xml": ("<sentences>" + "<a>" * 1_000_000, DEEP),
        "tag.xml": ("<sentences a='" + "a" * 5_000_000, "a tag is longer"),
        "deep.json": ('[{"text": "a", "b": ' + nested(100_000) + "}]", DEEP),
        "deep.jsonl": ('{"text": "a", "b": ' + nested(101) + "}", DEEP),
        "cell.jsonl": (json.dumps({"v": 1, "text": "a", "meta": '{"a":' * 100_000}), DEEP),
        "deep.conll": ('-DOCSTART-\t-X-\t-X-\t{"v":' + nested(100_000) + "}\tO\n", DEEP),
        "deep.aste": ("a####" + nested(100_000), "triplets must"),
        "marks.aste": ("a" + "####[" * 200_000, "an ASTE line"),
    }


def packs():
    chain = ["a", *(f"x $p{n}" for n in range(2000))]
    return {
        "aliases.yaml": ("a: &a [b, b]\nb: [*a, *a]", "aliases"),
        "deep.yaml": (nested(100_000), "nesting"),
        "large.yaml": ("#" * 5_000_001, "5,000,000 bytes"),
        "long.yaml": (pack("a " * 50_001), "100,000 characters"),
        "groups.yaml": (pack("(" * 40_000), "more than 20 deep"),
        "repeats.yaml": (pack("((((a+)+)+)+)+"), "too complex"),
        "wide.yaml": (pack("$p0 " * 20_000, ["((a+)+)+"]), "too complex"),
        "doubling.yaml": (pack("a", ["a", *(f"$p{n} $p{n}" for n in range(60))]), "too complex"),
        "chain.yaml": (pack("$p2000", chain), "more than 20 deep"),
        "total.yaml": (pack("((a+)+)+", rules=2000), "200,000 steps in all"),
        "lists.yaml": (
            "lists:" + "".join(f"\n  l{n}: [w{n}]" for n in range(11_000)),
            "lists times",
        ),
        "circle.yaml": ("extends: circle.yaml", "in a circle"),
    }


def test_input_past_a_limit_is_refused(capped, tmp_path):
    commands = {
        "convert {} -o out.jsonl": reviews(),
        "rules test --rules {}": packs(),
        "recommend fit {} -o out": {"tuples.txt": ("u,i," + " a: b:1," * 60 + "!", "")},
        "agree {}": {"export.json": ('[{"data": ' + nested(100_000) + "}]", DEEP)},
    }
    cases = [
        (line, name, *case) for line, files in commands.items() for name, case in files.items()
    ]
    for _, name, content, _ in cases:
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    results = capped([line.format(name) for line, name, *_ in cases])
    wrong = {
        name: said
        for (_, name, _, reason), (code, said) in zip(cases, results, strict=True)
        if code != 1 or not re.fullmatch(f"Error: {name}.*{reason}.*\n", said)
    }
    assert not wrong


def test_long_reviews_go_through(capped, tmp_path):
    texts = [
        "the plot was great and Ida Lupino is not very good in the long film but " * 500,
        "Star Great Ida Plot Lupino " * 2000,
        "the plot is " + "great bad dull superb " * 12_500,
    ]
    (tmp_path / "in.txt").write_text("\n".join(texts))
    (tmp_path / "more.txt").write_text("the plot is " + "great bad " * 50_000)
    results = capped(
        [
            "label more.txt -o more.jsonl",
            "label in.txt --rules movie -o out.jsonl --workers 1",
            "tag in.txt --model reviews -o tagged.jsonl --workers 1",
            "show out.jsonl",
            "show out.jsonl --html out.html",
            "aspects out.jsonl",
            "convert out.jsonl -o out.conll --workers 1",
            "check out.conll",
        ]
    )
    assert [code for code, _ in results] == [0] * 8, results
    # The page's script draws the longest review, from spans that are stored as [start, end, ...].
    assert len(re.findall(r"\[\d+,\d+,\d+[],]", (tmp_path / "out.html").read_text())) > 50_000
