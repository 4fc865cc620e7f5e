"""Writes kraken's default recogniser with random weights. It takes as long to run as a trained one."""

import sys

from kraken.configs import VGSLRecognitionTrainingConfig
from kraken.lib.codec import PytorchCodec
from kraken.lib.vgsl import TorchVGSLModel

codec = PytorchCodec([chr(code) for code in range(32, 127)])
model = TorchVGSLModel(vgsl=f"{VGSLRecognitionTrainingConfig().spec[:-1]} O1c{codec.max_label + 1}]")
model.add_codec(codec)
model.model_type, model.seg_type = "recognition", "baselines"
model.save_model(sys.argv[1])
