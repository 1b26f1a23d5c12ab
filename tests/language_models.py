"""Tiny T5 and BART models in Hugging Face's format, with tokenisers of their own kinds and random weights."""

import string

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from pipeline.reading.demo.newsroom import SCENES

TEXT = [*(scene.subject for scene in SCENES), "Title: Names: Text: in the of", " ".join(string.printable)] * 2


def _save(folder, tokeniser, network, **special):
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokeniser, **special).save_pretrained(folder)
    network.save_pretrained(folder)
    return str(folder)


def tiny_t5(folder):
    tokeniser = Tokenizer(models.BPE(unk_token="<unk>"))
    tokeniser.pre_tokenizer, tokeniser.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokeniser.train_from_iterator(TEXT, trainers.BpeTrainer(vocab_size=300, special_tokens=["<pad>", "</s>", "<unk>"]))
    tokeniser.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    torch.manual_seed(0)
    sizes = {"d_model": 48, "d_kv": 12, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    config = transformers.T5Config(vocab_size=tokeniser.get_vocab_size() + 5, decoder_start_token_id=0, **sizes)
    network = transformers.T5ForConditionalGeneration(config)
    return _save(folder, tokeniser, network, pad_token="<pad>", eos_token="</s>", unk_token="<unk>")


def tiny_bart(folder):
    tokeniser = Tokenizer(models.BPE())
    tokeniser.pre_tokenizer, tokeniser.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special, alphabet = ["<s>", "<pad>", "</s>", "<unk>"], pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=special, initial_alphabet=alphabet)
    tokeniser.train_from_iterator(TEXT, trainer)
    tokeniser.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    torch.manual_seed(0)
    sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
    sizes = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in sizes.items()}
    config = transformers.BartConfig(
        vocab_size=tokeniser.get_vocab_size(), d_model=48, max_position_embeddings=200, init_std=0.1, **sizes
    )
    network = transformers.BartForConditionalGeneration(config)
    tokeniser.add_special_tokens(["<mask>"])  # past the table's end, as in bart-large-cnn
    return _save(
        folder,
        tokeniser,
        network,
        mask_token="<mask>",
        bos_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
    )
