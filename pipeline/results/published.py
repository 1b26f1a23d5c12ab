"""The papers' own results, for the report to show apart from the user's."""

from typing import NamedTuple


class Published(NamedTuple):
    source: str
    columns: tuple[str, ...]
    rows: dict[str, tuple[float, ...]]


PUBLISHED = [
    Published(
        "Yang and Okazaki (2020), Table 2: GoodNews crawled again and split by article, lower-cased",
        ("CIDEr", "BLEU-4", "METEOR", "ROUGE-L", "SPICE"),
        {
            "Multimodal Transformer (ImageNet)": (44.16, 4.46, 8.38, 20.56, 10.19),
            "Multimodal Transformer (Places 365)": (44.04, 4.52, 8.42, 20.41, 10.15),
            "Multimodal Transformer (both)": (43.01, 4.38, 8.27, 20.29, 10.07),
            "Transformer (Text)": (37.02, 3.55, 7.27, 17.83, 8.96),
            "Transformer (Image, ImageNet)": (9.37, 1.23, 3.49, 11.70, 2.44),
            "Transformer (Image, Places 365)": (8.70, 1.16, 3.40, 11.45, 2.29),
            "Lead": (12.79, 2.92, 8.62, 12.91, 6.96),
            "Headline": (16.80, 0.81, 4.69, 10.31, 5.46),
            "Biten (Avg + AttIns)": (12.38, 0.63, 3.56, 11.81, 3.27),
            "Biten (Avg + CtxIns)": (11.40, 0.62, 3.58, 11.72, 2.94),
            "Biten (TBB + AttIns)": (8.43, 0.36, 2.95, 10.80, 2.62),
            "Biten (TBB + CtxIns)": (10.85, 0.48, 3.43, 11.52, 2.92),
            "Biten (Wavg + AttIns)": (11.92, 0.56, 3.61, 11.72, 3.18),
            "Biten (Wavg + CtxIns)": (11.36, 0.52, 3.67, 11.72, 2.92),
        },
    ),
    Published(
        "Hu, Chen and Jin (2020), Tables 2, 3 and 5: GoodNews with its own split, case kept",
        ("CIDEr", "BLEU-4", "METEOR", "ROUGE-L", "Entity F1"),
        {
            "ICECAP": (26.08, 1.96, 6.01, 15.70, 12.03),
            "ICECAP-S": (22.28, 1.71, 5.51, 14.62, 10.62),
            "ICECAP-G": (21.40, 1.60, 5.27, 14.14, 10.94),
            "ICECAP-M": (19.79, 1.65, 5.36, 14.05, 9.93),
            "LSTM_BPE": (13.43, 1.92, 5.44, 13.48, 8.42),
            "Biten + SAttIns": (13.69, 0.76, 4.02, 11.44, 7.97),
            "Biten + CtxIns": (13.77, 0.69, 4.14, 11.70, 7.19),
            "Ramisa + CtxIns": (15.35, 0.89, 4.45, 12.09, 7.54),
            "TopDown + CtxIns": (13.38, 0.70, 3.81, 11.09, 6.87),
            "Att2in2 + CtxIns": (13.71, 0.74, 4.17, 11.58, 6.53),
            "SAT + CtxIns": (12.09, 0.38, 3.56, 10.50, 6.09),
        },
    ),
    Published(
        "Hu, Chen and Jin (2020), Tables 2, 3 and 5: BreakingNews, split about 60/20/20, case kept",
        ("CIDEr", "BLEU-4", "METEOR", "ROUGE-L", "Entity F1"),
        {
            "ICECAP": (25.74, 1.71, 6.00, 14.33, 17.33),
            "ICECAP-S": (24.27, 1.71, 5.89, 14.02, 16.01),
            "ICECAP-G": (24.16, 1.45, 5.51, 13.73, 16.29),
            "ICECAP-M": (22.59, 1.54, 5.73, 13.74, 17.08),
            "LSTM_BPE": (9.91, 1.30, 5.19, 11.13, 6.36),
            "Biten + SAttIns": (17.28, 0.90, 4.41, 11.42, 12.60),
            "Biten + CtxIns": (14.63, 0.67, 4.06, 10.66, 8.77),
            "Ramisa + CtxIns": (14.62, 0.71, 4.33, 10.41, 8.45),
            "TopDown + CtxIns": (14.89, 0.38, 3.83, 10.46, 12.26),
            "Att2in2 + CtxIns": (14.09, 0.69, 3.98, 10.23, 8.07),
            "SAT + CtxIns": (13.94, 0.63, 4.02, 10.63, 7.61),
        },
    ),
]
