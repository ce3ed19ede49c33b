package connect_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/connect"
	"github.com/skewscope/skewscope/internal/testkit/fakespark"
)

func newClient(t *testing.T, address string) *connect.Client {
	t.Helper()
	client, err := connect.New(address)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

func exec(ctx context.Context, client *connect.Client, statements ...string) error {
	return client.Session(ctx, func(s *connect.Session) error { return s.Exec(statements...) })
}

func fetch(ctx context.Context, client *connect.Client, query string) (rows [][]string, err error) {
	err = client.Session(ctx, func(s *connect.Session) error {
		rows, err = s.Rows(query)
		return err
	})
	return rows, err
}

func TestRowsComeAsText(t *testing.T) {
	server := fakespark.Start(t)
	server.On(`FROM full`, fakespark.Reply{Rows: [][]string{{"1", "é"}, {fakespark.Null, "b"}, {"3", fakespark.Null}}})
	client := newClient(t, server.Address)

	rows, err := fetch(t.Context(), client, "SELECT * FROM full")
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"1", "é"}, {"", "b"}, {"3", ""}}, rows)

	rows, err = fetch(t.Context(), client, "SELECT * FROM empty")
	require.NoError(t, err)
	assert.Empty(t, rows)
}

func TestExecStopsAtTheFirstError(t *testing.T) {
	server := fakespark.Start(t)
	server.On(`^USE`, fakespark.Refuse("SCHEMA_NOT_FOUND", "no such schema"))

	err := exec(t.Context(), newClient(t, server.Address), "SET a=1", "USE nowhere", "SET b=2")
	require.EqualError(t, err, "Spark: no such schema")
	received := server.Received("")
	require.Len(t, received, 2)
	assert.Equal(t, []string{"SET a=1"}, received[1].Earlier)
}

func TestEachSessionIsNewAndIsReleased(t *testing.T) {
	server := fakespark.Start(t)
	client := newClient(t, server.Address+`/;user_id=o"neil`)
	for _, outcome := range []error{nil, errors.New("the work failed")} {
		err := client.Session(t.Context(), func(s *connect.Session) error {
			require.NoError(t, s.Exec("SET a=1"))
			assert.Len(t, server.OpenSessions(), 1)
			return outcome
		})
		assert.Equal(t, outcome, err)
		assert.Empty(t, server.OpenSessions())
	}
	received := server.Received("")
	require.Len(t, received, 2)
	assert.NotEqual(t, received[0].Session, received[1].Session)
	assert.Equal(t, `o"neil`, received[0].User)
}

// Releasing the session is what stops its query on the cluster.
func TestACancelledSessionIsReleased(t *testing.T) {
	server := fakespark.Start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server.OnFunc(`slow`, func(fakespark.Statement) fakespark.Reply {
		cancel()
		return fakespark.Reply{Hang: true}
	})

	_, err := fetch(ctx, newClient(t, server.Address), "SELECT slow()")
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, server.OpenSessions())
}

func TestRefusalsAreCutToTheirCause(t *testing.T) {
	const class, cause = "UNRESOLVED_COLUMN", "No column `nope`. SQLSTATE: 42703; line 1 pos 7"
	for name, message := range map[string]string{
		"nothing after":  cause,
		"a plan":         cause + ";\n'Project ['nope]\n+- Range (0, 1, step=1)",
		"the query":      cause + "\n\n== SQL ==\nSELECT nope\n-------^^^",
		"a stack":        cause + "\n\tat org.apache.spark.sql.Dataset.collect(Dataset.scala:1)",
		"a JVM's stack":  cause + "\n\nJVM stacktrace:\norg.apache.spark.SparkException",
		"a broken cause": "No column `nope`.\nSQLSTATE: 42703;  line 1 pos 7",
	} {
		t.Run(name, func(t *testing.T) {
			server := fakespark.Start(t)
			client := newClient(t, server.Address)
			for _, late := range []bool{false, true} {
				reply := fakespark.Refuse(class, message)
				reply.Late = late
				server.On(`nope`, reply)
				_, fetchErr := fetch(t.Context(), client, "SELECT nope")
				discardErr := client.Session(t.Context(), func(s *connect.Session) error {
					return s.Discard("SELECT nope")
				})
				assert.Equal(t, &connect.Refusal{Class: class, Message: cause}, fetchErr)
				assert.Equal(t, &connect.Refusal{Class: class, Message: cause}, discardErr)
			}
		})
	}
}

// Callers pass over some refusals, so a lost server must not look like one.
func TestALostServerIsNotARefusal(t *testing.T) {
	server := fakespark.Start(t)
	server.OnFunc(`fatal`, func(fakespark.Statement) fakespark.Reply {
		go server.Stop()
		return fakespark.Reply{Hang: true}
	})

	err := exec(t.Context(), newClient(t, server.Address), "SELECT fatal()")
	require.ErrorContains(t, err, "no answer from Spark at "+server.Address)
	assert.NotErrorAs(t, err, new(*connect.Refusal))
}
