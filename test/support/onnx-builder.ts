// Writes small ONNX graphs, so that tests need no binary fixtures.
import protobuf from 'protobufjs';

/** The subset of onnx.proto that these graphs use. */
const ModelProto = protobuf
  .parse(
    `message Model { optional int64 version = 1; optional Graph graph = 7; repeated OperatorSet operatorSets = 8; }
     message OperatorSet { optional int64 version = 2; }
     message Graph {
       repeated Node nodes = 1; optional string name = 2; repeated Tensor tensors = 5;
       repeated Value inputs = 11; repeated Value outputs = 12;
     }
     message Value { optional string name = 1; optional Type type = 2; }
     message Type { optional TensorType tensor = 1; }
     message TensorType { optional int32 element = 1; optional Shape shape = 2; }
     message Shape { repeated Dimension dims = 1; }
     message Dimension { optional int64 size = 1; }
     message Node {
       repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
       repeated Attribute attributes = 5;
     }
     message Attribute {
       optional string name = 1; optional int64 int = 3; optional string text = 4; repeated int64 ints = 8;
       optional int32 type = 20;
     }
     message Tensor { repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes raw = 9; }`,
  )
  .root.lookupType('Model');

const ELEMENT_TYPES = { float: 1, int64: 7 };
const ATTRIBUTE_TYPES = { int: 2, text: 3, ints: 7 };

type AttributeValue = number | string | number[];

function encodeAttribute([name, value]: [string, AttributeValue]): object {
  if (typeof value === 'number') return { name, int: value, type: ATTRIBUTE_TYPES.int };
  if (typeof value === 'string') return { name, text: value, type: ATTRIBUTE_TYPES.text };
  return { name, ints: value, type: ATTRIBUTE_TYPES.ints };
}

/** Each `add` method returns the name of the value that it defines. */
export class OnnxBuilder {
  private readonly nodes: object[] = [];
  private readonly tensors: object[] = [];
  private readonly inputs: object[] = [];

  /** An undefined entry of `dims` is a dynamic dimension. */
  addInput(name: string, dims: (number | undefined)[]): string {
    const shape = { dims: dims.map((size) => ({ size })) };
    this.inputs.push({ name, type: { tensor: { element: ELEMENT_TYPES.float, shape } } });
    return name;
  }

  addFloats(values: number[], dims = [values.length], name = `tensor${this.tensors.length}`): string {
    this.tensors.push({ name, dims, type: ELEMENT_TYPES.float, raw: new Uint8Array(Float32Array.from(values).buffer) });
    return name;
  }

  addIntegers(values: number[]): string {
    const name = `tensor${this.tensors.length}`;
    const raw = new Uint8Array(BigInt64Array.from(values, BigInt).buffer);
    this.tensors.push({ name, dims: [values.length], type: ELEMENT_TYPES.int64, raw });
    return name;
  }

  /** A number among `inputs` is a float scalar. */
  addNode(operator: string, inputs: (string | number)[], attributes: Record<string, AttributeValue> = {}): string {
    const output = `node${this.nodes.length}`;
    this.nodes.push({
      operator,
      inputs: inputs.map((input) => (typeof input === 'number' ? this.addFloats([input], []) : input)),
      outputs: [output],
      attributes: Object.entries(attributes).map(encodeAttribute),
    });
    return output;
  }

  /** `outputs` maps each graph output name to the value that it publishes. `omitTensors` leaves out all constants. */
  encode(outputs: Record<string, string>, omitTensors = false): Uint8Array {
    const aliases = Object.entries(outputs).map(([name, value]) => ({
      operator: 'Identity',
      inputs: [value],
      outputs: [name],
    }));
    const graph = {
      name: 'test',
      nodes: [...this.nodes, ...aliases],
      tensors: omitTensors ? [] : this.tensors,
      inputs: this.inputs,
      outputs: Object.keys(outputs).map((name) => ({ name })),
    };
    return ModelProto.encode({ version: 8, operatorSets: [{ version: 17 }], graph }).finish();
  }
}
