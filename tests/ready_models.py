"""A tiny SmolVLM, LLaVA and SigLIP in Hugging Face's format, with random weights."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from tests.language_models import TEXT

_TEMPLATE = (
    "{% for message in messages %}User:{% for part in message.content %}{{ part.text or '<image>' }}{% endfor %}"
    "<end_of_utterance>{% endfor %}Assistant:"
)
_LAYERS = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
_EYES = {**_LAYERS, "image_size": 32, "patch_size": 8, "initializer_range": 0.2}


def _tokeniser():
    tokeniser = Tokenizer(models.BPE())
    tokeniser.pre_tokenizer, tokeniser.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special = ["<pad>", "<end_of_utterance>", "<image>", "<fake_token_around_image>", "<global-img>"]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=special, initial_alphabet=alphabet)
    tokeniser.train_from_iterator(TEXT, trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokeniser, pad_token="<pad>", eos_token="<end_of_utterance>"
    )


def _llama(tokeniser):
    return transformers.LlamaConfig(
        vocab_size=len(tokeniser), pad_token_id=0, eos_token_id=1, initializer_range=0.2, **_LAYERS
    )


def _save(folder, network_class, config, processor):
    torch.manual_seed(0)
    network_class(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def tiny_smolvlm(folder):
    tokeniser = _tokeniser()
    eyes = transformers.Idefics3ImageProcessor(size={"longest_edge": 64}, max_image_size={"longest_edge": 32})
    processor = transformers.Idefics3Processor(eyes, tokeniser, image_seq_len=4, chat_template=_TEMPLATE)
    config = transformers.Idefics3Config(
        vision_config=_EYES, text_config=_llama(tokeniser), scale_factor=2, image_token_id=2, pad_token_id=0
    )
    return _save(folder, transformers.Idefics3ForConditionalGeneration, config, processor)


def tiny_llava(folder):
    tokeniser = _tokeniser()
    eyes = transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)
    options = {"patch_size": 8, "num_additional_image_tokens": 1, "vision_feature_select_strategy": "default"}
    processor = transformers.LlavaProcessor(eyes, tokeniser, chat_template=_TEMPLATE, **options)
    vision = transformers.CLIPVisionConfig(**_EYES)
    config = transformers.LlavaConfig(vision_config=vision, text_config=_llama(tokeniser), image_token_index=2)
    return _save(folder, transformers.LlavaForConditionalGeneration, config, processor)


def tiny_siglip(folder):
    tokeniser = _tokeniser()
    processor = transformers.SiglipProcessor(
        transformers.SiglipImageProcessor(size={"height": 32, "width": 32}), tokeniser
    )
    text = {**_LAYERS, "vocab_size": len(tokeniser), "pad_token_id": 0, "bos_token_id": None, "eos_token_id": 1}
    config = transformers.SiglipConfig(text_config=text, vision_config=_EYES)
    return _save(folder, transformers.SiglipModel, config, processor)
