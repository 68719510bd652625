import pytest

from examiner_app import read_patents
from examiner_app.readers.files import Pasted

ABSTRACT = "A pump has a valve that a spring holds shut until the pressure rises."


def grant(symbols):
    return (
        f"<us-patent-grant><us-bibliographic-data-grant>{symbols}</us-bibliographic-data-grant>"
        f"<abstract><p>{ABSTRACT}</p></abstract></us-patent-grant>"
    )


@pytest.mark.parametrize(
    "text",
    [
        grant(
            "<classifications-ipcr><classification-ipcr><text>F16K 15/02 20060101ALI2023</text>"
            "</classification-ipcr><classification-ipcr><section>F</section><class>04</class>"
            "<subclass>B</subclass><main-group>53</main-group><subgroup>10</subgroup>"
            "<symbol-position>F</symbol-position></classification-ipcr></classifications-ipcr>"
        ),
        grant(
            "<classification-ipc><edition>7</edition><main-classification>F04B053/10"
            "</main-classification><further-classification>F16K 1502</further-classification>"
            "</classification-ipc>"
        ),
        f"Pump\n(51) Int Cl.:\nF04B 53/10 (2006.01) F16K 15/02 (2006.01)\n(58) Field of search F01B 1/00\nAbstract\n{ABSTRACT}",
        f"PATN\nWKU  057006474\nTTL  Pump\nCLAS\nICL  F04B 5310\nICL  F16K 1502\nABST\nPAL  {ABSTRACT}\n",
        f"Title,Abstract,IPC Main,IPCR Classifications\nPump,{ABSTRACT},F04B53/10,F16K15/02;;F04B53/10\n",
        f'{{"abstract": "{ABSTRACT}", "ipc": "f04b 53/10; F16K0015020000", "ipc_first": "F04B 53/10"}}',
    ],
)  # fmt: skip
def test_a_documents_ipc_is_kept_with_its_first_symbol(text):
    (patent,) = read_patents(Pasted(text))
    assert (patent.ipc, patent.ipc_first, patent.cpc) == (
        ("F04B53/10", "F16K15/02"),
        "F04B53/10",
        (),
    )
