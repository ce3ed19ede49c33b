package fakespark

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
)

// Null stands for NULL in a reply's rows.
const Null = "<null>"

// A Reply is what becomes of a statement. The zero one is success, with no rows.
type Reply struct {
	Rows [][]string
	Run  *Run // what the UI shows once the rows have been computed and dropped

	Err  error // a gRPC status
	Late bool  // Err comes when the rows are computed, and not when the statement is analyzed
	Hang bool  // there is no reply until the client gives up
}

// Row is a reply of one row.
func Row(cells ...string) Reply { return Reply{Rows: [][]string{cells}} }

// Refuse is an error of Spark's own, with a class such as PATH_NOT_FOUND.
func Refuse(class, message string) Reply {
	info, err := build("google.rpc.ErrorInfo", errorInfo{Metadata: map[string]string{"errorClass": class}})
	if err != nil {
		panic(err)
	}
	refusal, err := status.New(codes.Internal, message).WithDetails(protoadapt.MessageV1Of(info))
	if err != nil {
		panic(err)
	}
	return Reply{Err: refusal.Err()}
}

type errorInfo struct {
	Metadata map[string]string `json:"metadata"`
}

// arrowStream encodes at least one row. Every column is a string.
func arrowStream(rows [][]string) ([]byte, error) {
	fields := make([]arrow.Field, len(rows[0]))
	for i := range fields {
		fields[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: arrow.BinaryTypes.String, Nullable: true}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	defer builder.Release()
	for _, row := range rows {
		for i, cell := range row {
			column := builder.Field(i).(*array.StringBuilder)
			column.AppendValues([]string{cell}, []bool{cell != Null})
		}
	}
	record := builder.NewRecordBatch()
	defer record.Release()

	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(record.Schema()))
	err := cmp.Or(writer.Write(record), writer.Close())
	return stream.Bytes(), err
}
