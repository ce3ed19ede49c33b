// Package connect talks to Spark: SQL through Spark Connect, and task metrics through the UI's REST API.
package connect

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// An address is a parsed connection string. The library's own parser drops a token that ends in "=", has no use_ssl,
// and quotes the whole string in its errors.
type address struct {
	host, port, user string
	secure           bool
	headers          map[string]string
	secrets          []string
}

// errAddress never quotes the string, which may hold a token.
var errAddress = errors.New("write Spark's address as sc://HOST:PORT, followed by any options as /;token=TOKEN;use_ssl=true")

func parseAddress(s string) (*address, error) {
	server, options, _ := strings.Cut(strings.TrimSpace(s), ";")
	u, err := url.Parse(server)
	if err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, errAddress
	}
	a := &address{host: u.Hostname(), port: cmp.Or(u.Port(), "15002"), user: cmp.Or(os.Getenv("USER"), "skewscope"), headers: map[string]string{}}
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == ';' }) {
		name, escaped, ok := strings.Cut(option, "=")
		value, err := url.PathUnescape(escaped)
		if !ok || err != nil || value == "" {
			return nil, errAddress
		}
		switch name = strings.ToLower(name); name {
		case "use_ssl":
			a.secure = a.secure || strings.EqualFold(value, "true")
		case "user_id":
			a.user = value
		case "token":
			a.secure, a.headers["authorization"], a.secrets = true, "Bearer "+value, append(a.secrets, value)
		case "session_id":
			return nil, errors.New("leave session_id out of Spark's address: each run takes a session of its own")
		default:
			a.headers[name], a.secrets = value, append(a.secrets, value)
		}
	}
	return a, nil
}

func (a *address) String() string { return "sc://" + net.JoinHostPort(a.host, a.port) }

// GetRequestMetadata and RequireTransportSecurity make the address gRPC's credentials for each call.
func (a *address) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return a.headers, nil
}

func (a *address) RequireTransportSecurity() bool { return a.secure }

// dial finds a vanished host by TCP's probes. Spark would hang up on gRPC's own pings during a long query.
func (a *address) dial(options ...grpc.DialOption) (*grpc.ClientConn, error) {
	const patience, largestReply = 4 * time.Second, 128 << 20
	transport := insecure.NewCredentials()
	if a.secure {
		transport = credentials.NewTLS(&tls.Config{})
	}
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: patience, Interval: time.Second, Count: 5}}
	return grpc.NewClient("passthrough:///"+net.JoinHostPort(a.host, a.port), append(options,
		grpc.WithTransportCredentials(transport), grpc.WithPerRPCCredentials(a), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestReply)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: patience}),
		grpc.WithContextDialer(func(ctx context.Context, to string) (net.Conn, error) { return dialer.DialContext(ctx, "tcp", to) }))...)
}
