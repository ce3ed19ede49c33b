package fakespark

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"

	_ "github.com/apache/spark-connect-go/spark/sql" // Registers the protocol's messages.
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// The client library keeps its generated types internal, so they are made by name, and read and filled through JSON.
type (
	request struct {
		SessionID, OperationID string
		UserContext            struct{ UserID string }
		Plan                   struct {
			Command struct {
				SQLCommand     *struct{ SQL string }
				WriteOperation *struct{ Source string }
			}
		}
	}
	response struct {
		SessionID  string      `json:"sessionId"`
		ArrowBatch *arrowBatch `json:"arrowBatch,omitempty"`
	}
	arrowBatch struct {
		RowCount int    `json:"rowCount"`
		Data     []byte `json:"data"`
	}
)

func build[T response | errorInfo](name protoreflect.FullName, fields T) (proto.Message, error) {
	kind, findErr := protoregistry.GlobalTypes.FindMessageByName(name)
	data, err := json.Marshal(fields)
	if err := cmp.Or(findErr, err); err != nil {
		return nil, err
	}
	message := kind.New().Interface()
	return message, protojson.Unmarshal(data, message)
}

func receive(stream grpc.ServerStream, name protoreflect.FullName) (r request, err error) {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(name)
	if err != nil {
		return r, err
	}
	message := kind.New().Interface()
	if err := stream.RecvMsg(message); err != nil {
		return r, err
	}
	data, err := protojson.Marshal(message)
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(data, &r)
	return r, err
}

func send(stream grpc.ServerStream, name protoreflect.FullName, r response) error {
	message, err := build(name, r)
	if err != nil {
		return err
	}
	return stream.SendMsg(message)
}

func (s *Server) serve(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	switch path.Base(method) {
	case "ExecutePlan":
		return s.executePlan(stream)
	case "ReleaseSession":
		return s.releaseSession(stream)
	default:
		return status.Errorf(codes.Unimplemented, "fakespark has no method %s", method)
	}
}

func (s *Server) releaseSession(stream grpc.ServerStream) error {
	r, err := receive(stream, "spark.connect.ReleaseSessionRequest")
	if err != nil {
		return err
	}
	s.release(r.SessionID, r.UserContext.UserID)
	return send(stream, "spark.connect.ReleaseSessionResponse", response{SessionID: r.SessionID})
}

// executePlan sees a query twice: as a command, which Spark only analyzes, and then to fetch or drop its rows.
func (s *Server) executePlan(stream grpc.ServerStream) error {
	r, err := receive(stream, "spark.connect.ExecutePlanRequest")
	if err != nil {
		return err
	}
	if r.Plan.Command.SQLCommand != nil {
		return s.analyze(stream, r)
	}
	reply, write := s.lastReply(r.SessionID), r.Plan.Command.WriteOperation
	switch {
	case reply.Err != nil:
		return reply.Err
	case write == nil:
		return sendRows(stream, r.SessionID, reply.Rows)
	case write.Source != "noop":
		return status.Errorf(codes.Unimplemented, "fakespark writes nothing, and was asked for %q", write.Source)
	default:
		s.finish(r, reply.Run)
		return nil
	}
}

func (s *Server) analyze(stream grpc.ServerStream, r request) error {
	ctx := stream.Context()
	headers, _ := metadata.FromIncomingContext(ctx)
	reply := s.answer(Statement{
		SQL: r.Plan.Command.SQLCommand.SQL, Session: r.SessionID, User: r.UserContext.UserID, Headers: headers,
	})
	switch {
	case reply.Hang:
		<-ctx.Done()
		return ctx.Err()
	case reply.Late:
		return nil
	default:
		return reply.Err
	}
}

// sendRows uses small batches, so that a client that reads only the first one is caught.
func sendRows(stream grpc.ServerStream, session string, rows [][]string) error {
	for part := range slices.Chunk(rows, 2) {
		data, err := arrowStream(part)
		if err != nil {
			return err
		}
		batch := response{session, &arrowBatch{len(part), data}}
		if err := send(stream, "spark.connect.ExecutePlanResponse", batch); err != nil {
			return err
		}
	}
	return nil
}
