// The subset of the ONNX format that is needed to replace weights, or to copy them between graphs.
import protobuf from 'protobufjs';

/** Fields of onnx.proto. Nodes and inputs pass through as bytes, and inferred shapes are dropped. */
const { root } = protobuf.parse(
  `message Model { optional int64 version = 1; optional Graph graph = 7; repeated bytes operators = 8; }
   message Graph {
     repeated bytes nodes = 1; optional string name = 2; repeated Tensor tensors = 5;
     repeated bytes inputs = 11; repeated Output outputs = 12;
   }
   message Node { repeated string inputs = 1; }
   message Output { optional string name = 1; }
   message Tensor {
     repeated int32 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes raw = 9;
     repeated float floats = 4 [packed = true]; repeated int32 ints = 5 [packed = true];
     repeated int64 longs = 7 [packed = true];
   }`,
);
const ModelProto = root.lookupType('Model');
const NodeProto = root.lookupType('Node');

interface TensorMessage {
  name: string;
  dims: number[];
  raw: Uint8Array;
  floats: number[];
}

type ModelMessage = protobuf.Message & { graph: { nodes: Uint8Array[]; tensors: TensorMessage[] } };
type NodeMessage = protobuf.Message & { inputs: string[] };

export function decodeOnnxModel(onnx: Uint8Array): { model: ModelMessage; tensors: Map<string, TensorMessage> } {
  const model = ModelProto.decode(onnx) as ModelMessage;
  return { model, tensors: new Map(model.graph.tensors.map((tensor) => [tensor.name, tensor])) };
}

export const encodeOnnxModel = (model: ModelMessage): Uint8Array => ModelProto.encode(model).finish();

/** Copies from `weightsOnnx` each tensor that a node of `graphOnnx` uses and that `graphOnnx` lacks. */
export function attachWeights(graphOnnx: Uint8Array, weightsOnnx: Uint8Array): Uint8Array {
  const { model, tensors } = decodeOnnxModel(graphOnnx);
  const usedNames = new Set(model.graph.nodes.flatMap((node) => (NodeProto.decode(node) as NodeMessage).inputs));
  for (const [name, tensor] of decodeOnnxModel(weightsOnnx).tensors) {
    if (usedNames.has(name) && !tensors.has(name)) model.graph.tensors.push(tensor);
  }
  return encodeOnnxModel(model);
}
