"""A Hugging Face encoder-decoder: its tokens, and driving it from our own search."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from torch import Tensor

from ...core.files import new_folder
from ...core.hub_models import HubModel
from ...core.quiet import quiet_transformers
from ...language.text.normalise import fold_accents

_DROPOUTS = ("dropout_rate", "dropout", "attention_dropout", "activation_dropout")


class LanguageModel:
    @quiet_transformers()
    def __init__(self, folder: Path, dropout: float | None = None) -> None:
        model = HubModel(str(folder), "a text encoder-decoder such as T5 or BART")
        config = model.config
        if dropout is not None:
            config.update({key: dropout for key in _DROPOUTS if hasattr(config, key)})
        if getattr(config, "dense_act_fn", None) == "gelu_new":
            config.dense_act_fn = "gelu_pytorch_tanh"  # the same function, in one kernel
        self.network, self.tokeniser = model.network("AutoModelForSeq2SeqLM"), model.tokeniser()
        self.end: int = self.tokeniser.eos_token_id
        self._special = frozenset(self.tokeniser.all_special_ids)
        # BART opens every text with a token of its own, and T5 with none.
        self.source_opening = [token for token in self.tokeniser("").input_ids if token != self.end]
        self.opening = [config.decoder_start_token_id, *self.source_opening]
        # T5's table is longer than its tokeniser, and bart-large-cnn's lacks the last token, <mask>.
        self.size: int = min(len(self.tokeniser), config.vocab_size)
        special = sorted(token for token in self._special - {self.end} if token < self.size)
        self.banned = (*special, *range(self.size, config.vocab_size))
        self._anchor, self._surface = self.encode("a"), cache(self._find_surface)
        self.longest: int | None = getattr(config, "max_position_embeddings", None)

    def embed(self, tokens: Tensor) -> Tensor:
        """As the encoder would. BART's table scales its own rows; Pegasus and Marian scale them afterwards."""
        encoder = self.network.get_encoder()
        table = encoder.get_input_embeddings()
        return table(tokens) * (1 if hasattr(table, "embed_scale") else getattr(encoder, "embed_scale", 1))

    def release_files(self) -> None:
        """Copy the weights into memory. They load as maps of their files, which NFS and Windows would not delete."""
        for tensor in (*self.network.parameters(), *self.network.buffers()):
            tensor.data = tensor.data.clone()

    @quiet_transformers()
    def save(self, folder: Path) -> None:
        with new_folder(folder) as draft:
            self.network.save_pretrained(draft)
            self.tokeniser.save_pretrained(draft)

    def encode(self, text: str) -> list[int]:
        tokens = self.tokeniser.encode(text, add_special_tokens=False)
        if self.tokeniser.unk_token_id in tokens:  # T5 has no "Ł", but it has "L"
            tokens = self.tokeniser.encode(fold_accents(text), add_special_tokens=False)
        # An article that mentions "</s>" must not end there.
        return [token for token in tokens if token not in self._special]

    def decode(self, tokens: Iterable[int]) -> str:
        return self.tokeniser.decode(list(tokens), clean_up_tokenization_spaces=False).strip()

    def sketch(self, tokens: Iterable[int]) -> str:
        """Much quicker than `decode`, and the same but for a letter that takes several tokens."""
        return "".join(map(self._surface, tokens))

    def _find_surface(self, token: int) -> str:
        # After another token, as a text's first one loses its space.
        return self.tokeniser.decode([*self._anchor, token], clean_up_tokenization_spaces=False).partition("a")[2]


class LanguageStepper:
    """The decoder as search drives it."""

    def __init__(self, model: LanguageModel, source: Tensor, visible: Tensor) -> None:
        self._model, self._source, self._visible = model, source, visible
        self._examples = len(source)
        self._cache: Any = None

    def step(self, tokens: Tensor) -> Tensor:
        first = self._cache is None
        output = self._model.network(
            encoder_outputs=(self._source,),
            attention_mask=self._visible,
            decoder_input_ids=tokens.new_tensor([self._model.opening] * len(tokens)) if first else tokens[:, None],
            cache=self._cache,
            use_cache=True,
        )
        self._cache = output.cache
        return output.logits[:, -1].float().log_softmax(dim=1)

    def select(self, examples: Tensor, rows: Tensor) -> None:
        self._cache.self_attention_cache.reorder_cache(rows)
        # An example's rows all have the same source, so it changes only when examples end or fan out.
        if len(rows) != len(self._source) or len(examples) != self._examples:
            self._cache.cross_attention_cache.reorder_cache(rows)
            self._source, self._visible = self._source[rows], self._visible[rows]
        self._examples = len(examples)
