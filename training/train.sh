#!/bin/sh
# Trains the networks from their newest checkpoints, and exports them to models/. The arguments go to both trainers.
set -e
cd "$(dirname "$0")"
python unpack.py
python render.py
python train_detector.py "$@" &
detector_pid=$!
python train_recognisers.py "$@"
wait "$detector_pid"
python export.py
