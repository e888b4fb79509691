package columnar

import (
	"encoding/binary"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// createdBy has the form that Spark's reader insists on before it trusts
// statistics. The number is that of this layout.
const createdBy = "asof version 1"

// footer is format.FileMetaData with the row groups already serialized, in which
// form those of a long, wide file take a small part of the memory.
type footer struct {
	Version      int32                  `thrift:"1,required"`
	Schema       []format.SchemaElement `thrift:"2,required"`
	NumRows      int64                  `thrift:"3,required"`
	RowGroups    []serialized           `thrift:"4,required"`
	CreatedBy    string                 `thrift:"6,optional"`
	ColumnOrders []format.ColumnOrder   `thrift:"7,optional"`
}

func newFooter(fields []field) footer {
	f := footer{
		Version:   1,
		Schema:    []format.SchemaElement{{Name: "asof", NumChildren: thrift.New(int32(len(fields)))}},
		RowGroups: []serialized{},
		CreatedBy: createdBy,
	}
	for _, field := range fields {
		f.Schema = append(f.Schema, format.SchemaElement{
			Name:           field.name,
			Type:           thrift.New(field.kind.physical),
			RepetitionType: thrift.New(format.Optional),
			ConvertedType:  field.kind.converted,
			LogicalType:    format.LogicalType{Value: field.kind.logical},
		})
		f.ColumnOrders = append(f.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	return f
}

func (f *footer) add(group format.RowGroup) error {
	group.Ordinal = int16(len(f.RowGroups))
	data, err := thrift.Marshal(new(thrift.CompactProtocol), &group)
	f.RowGroups = append(f.RowGroups, serialized(data))
	f.NumRows += group.NumRows
	return err
}

// write ends the file.
func (f *footer) write(out *output) error {
	start := out.offset
	if err := thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(out)).Encode(f); err != nil {
		return err
	}
	_, err := out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(out.offset-start)), magic...))
	return err
}

// serialized is a Thrift struct that is written as it is, and never read.
type serialized string

var _ thrift.Value = serialized("")

func (serialized) Type() thrift.Type { return thrift.STRUCT }

func (serialized) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		_, err := w.Writer().Write([]byte(v.String()))
		return err
	}
}

func (serialized) DecodeFunc(thrift.DecodeFuncCache) thrift.DecodeFunc { return nil }

func (serialized) NullFunc() thrift.NullFunc { return reflect.Value.IsZero }
